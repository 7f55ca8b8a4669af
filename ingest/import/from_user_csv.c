/* A user's own table, or what perfdb wrote with --format csv. */
#include "ingest/import/json_fields.h"
#include "ingest/import/sheet.h"

#include "base/csv.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

typedef enum {
    OPCODE,
    ASSEMBLY,
    VARIANT,
    CORE,
    ISA,
    LATENCY,
    RTHROUGHPUT,
    THROUGHPUT,
    UOPS,
    SPREAD,
    BYPASS,
    PATHS,
    PORTS,
    MEMORY,
    NOTE,
    STATUS,
    REASON,
    KIND,
    SOURCE,
    SOURCE_VERSION,
    SOURCE_ID,
    MODEL,
    BORROWED,
    LATENCY_SOURCE,
    RTHROUGHPUT_SOURCE,
} Column;

static const char *const columns[] = {
    [OPCODE] = "opcode",
    [ASSEMBLY] = "asm assembly instruction",
    [VARIANT] = "variant",
    [CORE] = "core cpu",
    [ISA] = "isa",
    [LATENCY] = "latency latency_cycles",
    [RTHROUGHPUT] = "rthroughput r_throughput reciprocal_throughput inverse_throughput",
    [THROUGHPUT] = "throughput",
    [UOPS] = "uops",
    [SPREAD] = "spread",
    [BYPASS] = "bypass_latency",
    [PATHS] = "latency_paths",
    [PORTS] = "ports",
    [MEMORY] = "memory",
    [NOTE] = "note notes",
    [STATUS] = "status",
    [REASON] = "reason",
    [KIND] = "kind",
    [SOURCE] = "source",
    [SOURCE_VERSION] = "source_version",
    [SOURCE_ID] = "source_id",
    [MODEL] = "model",
    [BORROWED] = "borrowed",
    [LATENCY_SOURCE] = "latency_source",
    [RTHROUGHPUT_SOURCE] = "rthroughput_source",
};

static bool is_header(const bool *has) {
    return (has[OPCODE] || has[ASSEMBLY]) && (has[LATENCY] || has[RTHROUGHPUT] || has[THROUGHPUT]);
}

/* Borrowed from the row; NULL for an empty cell. */
static const char *cell(const SheetRow *cells, Column column) {
    return cells->cells[column].size ? csv_unguard(cells->cells[column]).data : NULL;
}

static const char *keep(Import *import, const SheetRow *cells, Column column) {
    return arena_copy_text(&import->arena, cell(cells, column));
}

static const char *keep_lower_case(Import *import, const SheetRow *cells, Column column) {
    const Span text = span_of(cell(cells, column));
    char *const lower = text.size ? ARENA_NEW(&import->arena, char, text.size + 1) : NULL;
    for (size_t i = 0, size = 0; lower && i < text.size; i++) {
        if (text.data[i] != ' ')
            lower[size++] = (char)tolower((unsigned char)text.data[i]);
    }
    return lower;
}

/* `is_given` tells an empty cell from one that says NaN. */
static bool read_number(Import *import, const SheetRow *cells, Column column, double *value, bool *is_given,
                        Error *error) {
    const Span text = span_of(cell(cells, column));
    *value = NAN;
    *is_given =
        text.size > 0 && !text_matches_any(span_of("- \u2013 \u2014 [nN]/[aA] NA null NULL None"), text);
    if (!*is_given)
        return true;
    if ((cells->separator != ';' && text_matches_any(span_of("[1-9],??? [1-9]?,??? [1-9]??,???"), text)) ||
        (cells->has_decimal_commas && text_matches_any(span_of("[1-9].??? [1-9]?.??? [1-9]??.???"), text)))
        return FAIL_AT(import, cells->line, error,
                       "'%s' may have a decimal mark or a thousands separator. Write thousands without one, "
                       "and fractions with two or four decimals",
                       text.data);
    return import_parse_number(text, value) ||
           FAIL_AT(import, cells->line, error,
                   "'%.60s' is not a number. Write cycles as 4 or 0.5, or leave the cell empty", text.data);
}

/* annotate fills a row's gaps from other sources, whose figures must not change hands. */
static bool is_own_figure(const SheetRow *cells, Column origin) {
    return !cell(cells, origin) || span_equal(cells->cells[origin], cells->cells[SOURCE]);
}

static bool read_figures(Import *import, const SheetRow *cells, ImportRow *row, Error *error) {
    const struct {
        Column column;
        const char *name;
        double *value;
    } figures[] = {{LATENCY, "latency", &row->cost.latency},
                   {RTHROUGHPUT, "throughput", &row->cost.rthroughput},
                   {UOPS, "uop count", &row->cost.uops},
                   {SPREAD, "spread", &row->cost.spread},
                   {BYPASS, "bypass latency", &row->cost.bypass_latency}};
    /* LLVM gives a throughput of 0 to an instruction that needs no unit. */
    const bool is_modeled = import->sources.items[row->source].kind == KIND_MODELED;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const Column column = figures[i].column;
        double value = NAN;
        bool is_given = false;
        if (!read_number(import, cells, column, &value, &is_given, error))
            return false;
        if (!is_given || (column == LATENCY && !is_own_figure(cells, LATENCY_SOURCE)) ||
            (column == RTHROUGHPUT && !is_own_figure(cells, RTHROUGHPUT_SOURCE)))
            continue;
        const bool is_possible =
            column == RTHROUGHPUT && !is_modeled
                ? row_set_rthroughput(import, row, value)
                : import_is_possible(value) || row_refuse(import, row, figures[i].name, value);
        if (is_possible)
            *figures[i].value = fabs(value);
        else
            row_skip(row, row->reason);
    }
    return true;
}

static bool is_cycles(const cJSON *value) {
    return import_is_possible(cJSON_GetNumberValue(value));
}

static bool is_path(const cJSON *path) {
    const cJSON *const min = cJSON_GetObjectItemCaseSensitive(path, "min");
    const cJSON *const max = cJSON_GetObjectItemCaseSensitive(path, "max");
    return is_cycles(max) && (cJSON_IsNull(min) || (is_cycles(min) && min->valuedouble <= max->valuedouble));
}

static bool is_well_formed(const cJSON *json, Column column) {
    bool is_valid = column == PATHS ? cJSON_IsArray(json) : cJSON_IsObject(json);
    for (const cJSON *item = is_valid ? json->child : NULL; is_valid && item; item = item->next)
        is_valid = column == PATHS ? cJSON_IsObject(item) && is_path(item) : is_cycles(item);
    return is_valid;
}

static bool read_json(Import *import, const SheetRow *cells, Column column, const char **json, Error *error) {
    const char *const text = cell(cells, column);
    /* People also write ports their own way. */
    if (!text || (column == PORTS && text[0] != '{'))
        return true;
    cJSON *const value = json_parse(span_of(text), error);
    if (!value && error->kind != ERROR_INPUT)
        return false;
    const bool is_too_long = column == PATHS && cJSON_GetArraySize(value) > MAX_LATENCY_PATHS;
    *json = value && is_well_formed(value, column) ? json_keep(value, &import->arena) : NULL;
    cJSON_Delete(value);
    if (is_too_long)
        return FAIL_AT(import, cells->line, error, "a row may have %d latency paths at most. Remove some",
                       MAX_LATENCY_PATHS);
    return *json || FAIL_AT(import, cells->line, error,
                            "%s is not the JSON that perfdb writes. Mend or empty it", columns[column]);
}

static bool read_origin(Import *import, const SheetRow *cells, ImportRow *row, Error *error) {
    const char *const kind = keep_lower_case(import, cells, KIND);
    const char *const status = keep_lower_case(import, cells, STATUS);
    Source source = {
        .name = cell(cells, SOURCE), .version = cell(cells, SOURCE_VERSION), .id = cell(cells, SOURCE_ID)};
    if (status && !status_from_name(status, &row->cost.status))
        return FAIL_AT(import, cells->line, error,
                       "'%.60s' is not a status. Write ok, noisy or suspect, or rename the column", status);
    if (kind && !kind_from_name(kind, &source.kind))
        return FAIL_AT(import, cells->line, error,
                       "'%.60s' is not a kind. Write measured or modeled, or rename the column", kind);
    if (row->cost.status != STATUS_OK)
        row->cost.reason = cell(cells, REASON) ? keep(import, cells, REASON) : "the file marks it so";
    if (!kind && !span_is(cells->cells[SOURCE], "llvm-mca"))
        return true;
    source.name = source.name ? source.name : import->importer->source;
    if (!source.id)
        source.id = arena_format(&import->arena, "%s-%s%s%s", source.name, kind_name(source.kind),
                                 source.version ? "-" : "", source.version ? source.version : "");
    row->brings_form = row->opcode && cell(cells, ISA) && cells->has_column[VARIANT];
    row->model = source.kind == KIND_MODELED ? keep(import, cells, MODEL) : NULL;
    row->borrowed = text_matches_any(span_of("1 true TRUE True"), cells->cells[BORROWED]);
    return import_add_copied_source(import, &source, row, error);
}

static ImportCore *read_core(Import *import, const SheetRow *cells, Error *error) {
    Isa isa = ISA_AARCH64;
    const bool has_isa = cell(cells, ISA) && isa_from_name(cell(cells, ISA), &isa);
    if (!cell(cells, CORE) && cells->has_column[CORE] && !import->options->core) {
        import_set_error(import, cells->line, error, "the row names no core. Fill it in, or add --core NAME");
        return NULL;
    }
    ImportCore *const core = import_choose_core(import, cell(cells, CORE), has_isa ? &isa : NULL, error);
    if (!core && cell(cells, CORE))
        error_add_context(error, "line %zu", cells->line);
    return core;
}

static bool read_row(Import *import, const SheetRow *cells, Error *error) {
    if (cells->has_column[THROUGHPUT] && !cells->has_column[RTHROUGHPUT])
        return FAIL(
            error, ERROR_INPUT,
            "%s: `throughput` may mean instructions per cycle or cycles per instruction. Give cycles per "
            "instruction, and name the column rthroughput",
            import->path);
    ImportCore *const core = read_core(import, cells, error);
    const Span label = span_of(cell(cells, cell(cells, OPCODE) ? OPCODE : ASSEMBLY));
    ImportRow *const row = core ? import_add_row(import, cells->line, label, core, error) : NULL;
    if (!row)
        return false;
    row->opcode = keep(import, cells, OPCODE);
    row->lines = keep(import, cells, ASSEMBLY);
    row->variant = keep_lower_case(import, cells, VARIANT);
    row->note = keep(import, cells, NOTE);
    if (label.size == 0)
        row_skip(row, "it names no instruction");
    if (!row->opcode && row->lines && strchr(row->lines, '\n'))
        row_skip(row, "it is a sequence of instructions");
    if (!memory_from_name(cell(cells, MEMORY), &row->cost.memory))
        row->cost.memory = MEMORY_NONE;
    return read_origin(import, cells, row, error) && read_figures(import, cells, row, error) &&
           read_json(import, cells, PORTS, &row->cost.ports, error) &&
           (!is_own_figure(cells, LATENCY_SOURCE) ||
            read_json(import, cells, PATHS, &row->cost.latency_paths, error));
}

static const SheetLayout layout = {columns, COUNT_OF(columns), is_header, read_row};

static bool recognises(Span text) {
    return sheet_recognises(text, &layout);
}

static bool read_file(Import *import, Error *error) {
    return sheet_read(import, &layout, error);
}

const Importer user_csv_importer = {
    .format = "CSV", .source = "csv", .has_core_column = true, .recognises = recognises, .read = read_file};
