#include "query/choice.h"

#include "base/text.h"
#include "cores/names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    bool has_isa;
    Isa isa;
} WantedCore;

typedef struct {
    const StoredCore *of_isa[ISA_COUNT];
    size_t count;
} Matches;

static WantedCore split_isa(const char *text) {
    WantedCore wanted = {.name = text};
    const char *const slash = strchr(text, '/');
    char isa[CORE_NAME_SIZE];
    if (slash) {
        snprintf(isa, sizeof isa, "%.*s", (int)(slash - text), text);
        wanted.has_isa = isa_from_name(isa, &wanted.isa);
        wanted.name = wanted.has_isa ? slash + 1 : text;
    }
    return wanted;
}

static void add_match(Matches *matches, const WantedCore *wanted, const StoredCore *core) {
    if (core && (!wanted->has_isa || core->isa == wanted->isa) && !matches->of_isa[core->isa]) {
        matches->of_isa[core->isa] = core;
        matches->count++;
    }
}

static Matches match_cores(const Reader *reader, const WantedCore *wanted) {
    Matches matches = {0};
    for (int isa = 0; isa < ISA_COUNT; isa++)
        add_match(&matches, wanted, reader_find_core(reader, (Isa)isa, wanted->name));
    CoreName known;
    if (matches.count == 0 && core_from_name(wanted->name, &known))
        add_match(&matches, wanted, reader_find_core(reader, known.isa, known.name));
    if (matches.count > 0)
        return matches;
    ARRAY_EACH (const StoredCore, core, &reader->cores) {
        if (core_names_match(span_of(core->name), span_of(wanted->name)))
            add_match(&matches, wanted, core);
    }
    return matches;
}

bool choose_fail_on_core(const Reader *reader, const char *text, Error *error) {
    Arena arena = {0};
    TextList names = {0};
    Buffer nearest = {0};
    (void)core_list_names(&arena, &names);
    ARRAY_EACH (const StoredCore, core, &reader->cores) {
        if (!text_list_has(&names, core->name))
            (void)ARRAY_PUSH(&names, core->name);
    }
    text_add_nearest(&nearest, split_isa(text).name, &names);
    error_set(error, ERROR_INPUT, "there is no core '%.100s'%s%s. `perfdb cores` lists them all", text,
              nearest.size ? "; the nearest: " : "", buffer_text(&nearest));
    buffer_release(&nearest);
    ARRAY_RELEASE(&names);
    arena_release(&arena);
    return false;
}

static bool find_cores(const Reader *reader, const char *text, Matches *matches, Error *error) {
    const WantedCore wanted = split_isa(text);
    *matches = match_cores(reader, &wanted);
    CoreName known = {.name = "generic"};
    if (matches->count > 0)
        return true;
    if (strcasecmp(wanted.name, known.name) == 0)
        known.isa = wanted.isa;
    else if (!core_from_name(wanted.name, &known))
        return choose_fail_on_core(reader, text, error);
    if (wanted.has_isa && wanted.isa != known.isa)
        return FAIL(error, ERROR_INPUT, "%s is a core of %s, not of %s", known.name, isa_name(known.isa),
                    isa_name(wanted.isa));
    return FAIL(error, ERROR_INPUT, "%s holds nothing for %s. Add it with `perfdb build --core %s`",
                store_path(reader->store), known.name, known.name);
}

const StoredCore *choose_core(const Reader *reader, const char *name, Error *error) {
    Matches matches;
    if (!find_cores(reader, name, &matches, error))
        return NULL;
    const StoredCore *core = NULL;
    for (size_t isa = 0; isa < ISA_COUNT && !core; isa++)
        core = matches.of_isa[isa];
    if (!core || matches.count == 1)
        return core;
    error_set(error, ERROR_INPUT, "several ISAs have a core '%s'. Name one, as in --core %s/%s", core->name,
              isa_name(core->isa), core->name);
    return NULL;
}

static bool add_once(CoreList *cores, const StoredCore *core) {
    ARRAY_EACH (const StoredCore *, known, cores) {
        if (*known == core)
            return true;
    }
    return ARRAY_PUSH(cores, core);
}

bool choose_cores(const Reader *reader, const TextList *names, CoreList *cores, Error *error) {
    for (size_t i = 0; names->count == 0 && i < reader->cores.count; i++) {
        if (!ARRAY_PUSH(cores, &reader->cores.items[i]))
            return FAIL_MEMORY(error);
    }
    ARRAY_EACH (const char *, name, names) {
        Matches matches;
        if (!find_cores(reader, *name, &matches, error))
            return false;
        for (size_t isa = 0; isa < ISA_COUNT; isa++) {
            if (matches.of_isa[isa] && !add_once(cores, matches.of_isa[isa]))
                return FAIL_MEMORY(error);
        }
    }
    return true;
}

static bool answers_to(const Source *source, const char *name) {
    const size_t size = strlen(source->name);
    if (strcasecmp(name, source->id) == 0 || strcasecmp(name, kind_name(source->kind)) == 0)
        return true;
    return strncasecmp(name, source->name, size) == 0 &&
           (!name[size] ||
            (name[size] == ' ' && source->version && strcasecmp(name + size + 1, source->version) == 0));
}

static bool fail_on_source(const Reader *reader, const char *name, Error *error) {
    TextList seen = {0};
    Buffer names = {0};
    ARRAY_EACH (const StoredSource, stored, &reader->sources) {
        if (!text_list_has(&seen, stored->source.name) && ARRAY_PUSH(&seen, stored->source.name)) {
            buffer_separate(&names, ", ");
            buffer_add_text(&names, stored->source.name);
        }
    }
    error_set(error, ERROR_INPUT, "%s has no source '%.100s'. It has: %s. See `perfdb sources`",
              store_path(reader->store), name, names.size ? buffer_text(&names) : "none");
    buffer_release(&names);
    ARRAY_RELEASE(&seen);
    return false;
}

bool choose_sources(Reader *reader, const char *name, Error *error) {
    bool has_one = !name;
    ARRAY_EACH (StoredSource, stored, &reader->sources) {
        stored->is_hidden = name && !answers_to(&stored->source, name);
        has_one = has_one || !stored->is_hidden;
    }
    return has_one || fail_on_source(reader, name, error);
}
