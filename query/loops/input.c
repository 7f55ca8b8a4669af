#include "query/loops/input.h"

#include "base/file.h"
#include "base/lines.h"
#include "toolchain/compile.h"
#include "toolchain/demangle.h"
#include "toolchain/disassemble.h"
#include "toolchain/expand.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_IN_MEMORY = 4 * 1024 * 1024, MACRO_SOURCE_LIMIT = 64 * 1024 * 1024 };

static bool fail_to_keep(const AssemblyFile *input, Error *error) {
    return FAIL(error, ERROR_ENVIRONMENT,
                "cannot keep %s in a temporary file: %s; give it as a file, or set TMPDIR", input->text.name,
                strerror(errno));
}

static bool spill(AssemblyFile *input, Error *error) {
    if (!buffer_check(&input->kept, error))
        return false;
    if (!input->has_spill)
        input->spill = file_open_scratch();
    input->has_spill = input->spill >= 0;
    if (!input->has_spill || !file_write_all(input->spill, buffer_span(&input->kept)))
        return fail_to_keep(input, error);
    buffer_truncate(&input->kept, 0);
    return true;
}

/* An overlong line was cut at the limit, and gets one more byte so that it is overlong again. */
static bool keep(AssemblyFile *input, Span line, bool is_overlong, Error *error) {
    buffer_add(&input->kept, line);
    buffer_add_text(&input->kept, is_overlong ? " \n" : "\n");
    return input->kept.size < KEPT_IN_MEMORY || spill(input, error);
}

/* Quick tests, each of which saves most files a pass. */
static void look_at(AssemblyFile *input, Span line) {
    if (memchr(line.data, 'M', line.size) && span_contains(line, "LLVM-MCA-BEGIN"))
        input->text.has_no_markers = false;
    input->may_have_macros = input->may_have_macros || macros_may_be_in(line);
    if (!input->wants_names)
        return;
    input->may_have_mangled =
        input->may_have_mangled || memchr(line.data, '?', line.size) ||
        (memchr(line.data, '_', line.size) &&
         (span_contains(line, "_Z") || span_contains(line, "_RN") || span_contains(line, "_RI")));
}

static bool look_through(AssemblyFile *input, Lines *lines, Error *error) {
    Span line;
    for (bool is_first = true; lines_next(lines, &line, error); is_first = !lines->has_content) {
        if (is_first && !input->is_kept && !input->wants_names &&
            listing_starts_disassembly(input->job.isa, line))
            return true;
        look_at(input, line);
        if (input->is_kept && !keep(input, line, lines->is_overlong, error))
            return false;
        /* The listing stops there too, and such a line need never end. */
        if (lines->is_overlong && !span_starts(span_trim(line), "."))
            return true;
    }
    return error->kind == ERROR_NONE;
}

/* The caller calls lines_release, whatever this returns. */
static bool open_lines(const AssemblyFile *input, Lines *lines, Error *error) {
    *lines = (Lines){.descriptor = -1};
    if (!input->is_kept)
        return lines_open(lines, input->path, LISTING_LINE_LIMIT, error);
    if (!input->has_spill)
        return lines_open_text(lines, buffer_span(&input->kept), input->text.name, LISTING_LINE_LIMIT, error);
    return (lseek(input->spill, 0, SEEK_SET) == 0 || fail_to_keep(input, error)) &&
           lines_open_descriptor(lines, dup(input->spill), input->text.name, LISTING_LINE_LIMIT, error);
}

static Listing *reopen(AssemblyFile *input, Isa isa, Error *error) {
    Lines lines;
    if (open_lines(input, &lines, error))
        return listing_open_lines(&lines, isa, &input->options, error);
    lines_release(&lines);
    return NULL;
}

static bool read_text(AssemblyFile *input, Error *error) {
    struct stat status;
    input->is_kept = strcmp(input->path, "-") == 0 || span_starts(span_of(input->path), "/dev/") ||
                     stat(input->path, &status) != 0 || !S_ISREG(status.st_mode);
    Lines lines;
    bool is_read = lines_open(&lines, input->path, LISTING_LINE_LIMIT, error);
    input->job.name = input->text.name = lines.name;
    is_read = is_read && look_through(input, &lines, error);
    lines_release(&lines);
    return is_read && (input->has_spill ? spill(input, error) : buffer_check(&input->kept, error));
}

static void forget_text(AssemblyFile *input) {
    buffer_release(&input->kept);
    if (input->has_spill)
        close(input->spill);
    input->has_spill = false;
}

/* Takes the job's listing in place of the file. */
static bool adopt_listing(AssemblyFile *input, Error *error) {
    forget_text(input);
    input->kept = input->job.listing;
    input->job.listing = (Buffer){0};
    input->is_kept = true;
    input->has_own_lines = input->may_have_macros = false;
    input->recipe = buffer_text(&input->job.recipe);
    for (Span rest = buffer_span(&input->kept), line; span_next_line(&rest, &line);)
        look_at(input, line);
    if (input->kept.size < KEPT_IN_MEMORY)
        return buffer_check(&input->job.recipe, error);
    const bool is_spilled = spill(input, error);
    buffer_release(&input->kept);
    return is_spilled;
}

typedef struct {
    unsigned languages;
    Syntax syntax; /* of the first instruction with operands that show one */
    bool has_places;
} ListingSurvey;

/* Also gathers the mangled names of functions. */
static bool survey_listing(AssemblyFile *input, ListingSurvey *survey, Error *error) {
    Listing *const listing = reopen(input, input->job.isa, error);
    bool is_read = listing != NULL, knows_syntax = false;
    *survey = (ListingSurvey){0};
    for (ListingItem item; is_read && listing_next(listing, &item);) {
        is_read =
            item.kind != ITEM_FUNCTION || symbol_names_add(&input->names, item.text) || FAIL_MEMORY(error);
        survey->has_places |= item.place.line > 0;
        if (item.kind == ITEM_INSTRUCTION && !knows_syntax) {
            survey->syntax = item.syntax;
            knows_syntax = item.syntax == SYNTAX_INTEL || span_contains(item.text, "%");
        }
    }
    is_read = is_read && listing_check(listing, error);
    survey->languages = is_read ? listing_macro_languages(listing) : 0;
    listing_close(listing);
    return is_read;
}

static bool read_whole(const AssemblyFile *input, Buffer *text, Error *error) {
    Lines lines;
    const bool is_open = open_lines(input, &lines, error);
    for (Span line; is_open && text->size <= MACRO_SOURCE_LIMIT && lines_next(&lines, &line, error);) {
        buffer_add(text, line);
        buffer_add_char(text, '\n');
    }
    lines_release(&lines);
    return is_open && error->kind == ERROR_NONE && buffer_check(text, error);
}

static bool expand_macros(AssemblyFile *input, ListingSurvey *survey, Error *error) {
    Buffer text = {0};
    Expanded expanded = EXPANDED_NOT;
    bool is_done = read_whole(input, &text, error);
    if (is_done && text.size > MACRO_SOURCE_LIMIT) {
        input->job.toolchain->warn(
            "the macros are not expanded, so a loop that has one gets no figure: the file "
            "is past the limit of 64 MiB");
    } else if (is_done) {
        const MacroSource source = {buffer_span(&text), input->is_kept ? NULL : input->path,
                                    survey->languages, survey->syntax};
        is_done = expand_source(&input->job, &source, &expanded, error);
    }
    buffer_release(&text);
    if (!is_done || expanded == EXPANDED_NOT)
        return is_done;
    input->options.numbers_by_source = expanded != EXPANDED_WITH_BODIES && !survey->has_places;
    input->options.only_file = expanded == EXPANDED_WITH_BODIES && !input->is_kept ? input->path : NULL;
    is_done = adopt_listing(input, error);
    input->has_own_lines = input->options.numbers_by_source;
    return is_done && (!input->may_have_mangled || survey_listing(input, survey, error));
}

static bool make_listing(AssemblyFile *input, const AnnotatorOptions *options, Error *error) {
    const char *const path = input->path;
    const BinaryKind kind = strcmp(path, "-") == 0 ? BINARY_NONE : binary_kind_of(path);
    if (kind == BINARY_BITCODE)
        return FAIL(error, ERROR_INPUT,
                    "%s is a binary file of LLVM bitcode, not machine code; build it without -flto", path);
    if (kind == BINARY_PERF_DATA)
        return FAIL(error, ERROR_INPUT,
                    "%s is a binary file of perf's samples; give the output of `perf annotate --stdio`",
                    path);
    if (kind == BINARY_NONE && !path_is_source(path))
        return read_text(input, error);
    input->wants_names = input->options.shows_demangled = true;
    if (kind == BINARY_NONE && access(path, R_OK) != 0)
        return file_fail_to_read(path, error);
    const bool is_made =
        (kind == BINARY_NONE ? compile_file(&input->job, options->cores.items[0]->name, error)
                             : disassemble_file(&input->job, path, options->function, error)) &&
        adopt_listing(input, error);
    input->may_have_macros &= kind == BINARY_NONE;
    return is_made;
}

bool assembly_file_open(AssemblyFile *input, const char *path, const AnnotatorOptions *options,
                        const Toolchain *toolchain, Error *error) {
    *input =
        (AssemblyFile){.text = {.name = path, .has_no_markers = true, .reopen = reopen, .file = input},
                       .has_own_lines = true,
                       .path = path,
                       .wants_names = options->function != NULL,
                       .job = {.toolchain = toolchain, .isa = options->cores.items[0]->isa, .name = path}};
    if (!toolchain)
        return read_text(input, error);
    if (!make_listing(input, options, error))
        return false;
    ListingSurvey survey = {0};
    if (((input->may_have_macros || input->may_have_mangled) && !survey_listing(input, &survey, error)) ||
        (survey.languages && !expand_macros(input, &survey, error)))
        return false;
    if (toolchain->flags && !input->recipe && !survey.languages)
        toolchain->warn("--cflags has no effect: the file needs no compiler or preprocessor");
    input->options.names = &input->names;
    return !input->wants_names || demangle_names(&input->job, &input->names, error);
}

void assembly_file_close(AssemblyFile *input) {
    forget_text(input);
    symbol_names_release(&input->names);
    tool_job_release(&input->job);
}
