#include "cores/x86_support.h"

#include "base/rows.h"

extern const unsigned char cores_x86_cores_table[];

enum { COLUMN_NAMES, COLUMN_PARENT, COLUMN_EXTENSIONS, COLUMN_COUNT };

/* The rows that describe a core: its own and then its ancestors'. */
enum { MAX_LINEAGE = 48 };
typedef struct {
    Span extensions[MAX_LINEAGE];
    size_t count;
} Lineage;

static bool has_word(Span words, Span wanted) {
    for (Span word; span_next_word(&words, &word);)
        if (span_equal(word, wanted))
            return true;
    return false;
}

/* A core stands above its parent, so one pass meets the whole line of descent. */
static void read_lineage(const char *core, Lineage *lineage) {
    lineage->count = 0;
    Span wanted = span_of(core);
    Span rest = span_of((const char *)cores_x86_cores_table);
    Span row[COLUMN_COUNT];
    while (lineage->count < MAX_LINEAGE && rows_next(&rest, row, COLUMN_COUNT)) {
        if (!has_word(row[COLUMN_NAMES], wanted))
            continue;
        lineage->extensions[lineage->count++] = row[COLUMN_EXTENSIONS];
        if (row[COLUMN_PARENT].size > 0)
            wanted = row[COLUMN_PARENT];
    }
}

static bool lineage_has(const Lineage *lineage, Span extension) {
    for (size_t i = 0; i < lineage->count; i++) {
        Span words = lineage->extensions[i];
        for (Span word; span_next_word(&words, &word);) {
            const bool dropped = span_consume(&word, "-");
            if (span_equal(word, extension))
                return !dropped;
        }
    }
    return false;
}

X86Support x86_core_support(const char *core, const char *needs, Span *missing) {
    Lineage lineage;
    read_lineage(core, &lineage);
    Span rest = span_of(needs);
    if (span_is(rest, X86_NEEDS_UNKNOWN) || (lineage.count == 0 && rest.size > 0))
        return X86_SUPPORT_UNKNOWN;
    while (span_next_word(&rest, missing))
        if (!lineage_has(&lineage, *missing))
            return X86_LACKING;
    return X86_SUPPORTED;
}

bool x86_core_is_64_bit(const char *core) {
    Lineage lineage;
    read_lineage(core, &lineage);
    return lineage.count == 0 || lineage_has(&lineage, span_of("64bit"));
}
