/* A user's own table, or what perfdb wrote with --format csv. */
#include "base/json_read.h"
#include "ingest/import/sheet.h"

#include "base/csv.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* A cost's fields come first. */
enum {
    OPCODE = COST_FIELD_COUNT,
    ASSEMBLY,
    VARIANT,
    CORE,
    ISA,
    THROUGHPUT,
    NOTE,
    KIND,
    SOURCE,
    SOURCE_VERSION,
    SOURCE_ID,
    MODEL,
    BORROWED,
    LATENCY_SOURCE,
    RTHROUGHPUT_SOURCE,
    LATENCY_EXACT,
    RTHROUGHPUT_EXACT,
    MEASURED_ON,
    LATENCY_CORE,
    RTHROUGHPUT_CORE,
    COLUMN_COUNT,
};
_Static_assert((int)COLUMN_COUNT <= (int)SHEET_MAX_COLUMNS, "a row has no room for every column");

static const char *const other_titles[COLUMN_COUNT] = {
    [COST_LATENCY] = "latency latency_cycles",
    [COST_RTHROUGHPUT] = "rthroughput r_throughput reciprocal_throughput inverse_throughput",
    [OPCODE] = "opcode",
    [ASSEMBLY] = "asm assembly instruction",
    [VARIANT] = "variant",
    [CORE] = "core cpu",
    [ISA] = "isa",
    [THROUGHPUT] = "throughput",
    [NOTE] = "note notes",
    [KIND] = "kind",
    [SOURCE] = "source",
    [SOURCE_VERSION] = "source_version",
    [SOURCE_ID] = "source_id",
    [MODEL] = "model",
    [BORROWED] = "borrowed",
    [LATENCY_SOURCE] = "latency_source",
    [RTHROUGHPUT_SOURCE] = "rthroughput_source",
    [LATENCY_EXACT] = "latency_exact",
    [RTHROUGHPUT_EXACT] = "rthroughput_exact",
    [MEASURED_ON] = "measured_on",
    [LATENCY_CORE] = "latency_core",
    [RTHROUGHPUT_CORE] = "rthroughput_core",
};

static const SheetUnit units[COLUMN_COUNT] = {
    [COST_LATENCY] = SHEET_UNIT_CYCLES,     [COST_LATENCY_MIN] = SHEET_UNIT_CYCLES,
    [COST_RTHROUGHPUT] = SHEET_UNIT_CYCLES, [COST_RTHROUGHPUT_MIN] = SHEET_UNIT_CYCLES,
    [COST_BYPASS] = SHEET_UNIT_CYCLES,      [COST_SPREAD] = SHEET_UNIT_RATIO,
};

static bool is_header(const bool *has) {
    return (has[OPCODE] || has[ASSEMBLY]) && (has[COST_LATENCY] || has[COST_RTHROUGHPUT] || has[THROUGHPUT]);
}

/* Borrowed from the row; NULL for an empty cell. */
static const char *cell(const SheetRow *cells, size_t column) {
    return cells->cells[column].size ? csv_unguard(cells->cells[column]).data : NULL;
}

static const char *keep(Import *import, const SheetRow *cells, size_t column) {
    return arena_copy_text(&import->arena, cell(cells, column));
}

static const char *keep_lower_case(Import *import, const SheetRow *cells, size_t column) {
    const Span text = span_of(cell(cells, column));
    char *const lower = text.size ? ARENA_NEW(&import->arena, char, text.size + 1) : NULL;
    for (size_t i = 0, size = 0; lower && i < text.size; i++) {
        if (text.data[i] != ' ')
            lower[size++] = (char)tolower((unsigned char)text.data[i]);
    }
    return lower;
}

/* `is_given` tells an empty cell from one that says NaN. */
static bool read_number(Import *import, const SheetRow *cells, size_t column, double *value, bool *is_given,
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

/* annotate fills a row's gaps from other sources and cores, whose figures must not change hands. */
static bool is_own_figure(const SheetRow *cells, size_t source, size_t core) {
    return (!cell(cells, source) || span_equal(cells->cells[source], cells->cells[SOURCE])) &&
           (!cell(cells, core) || span_equal(cells->cells[core], cells->cells[MODEL]));
}

static bool is_own_field(const SheetRow *cells, CostField field) {
    return field == COST_LATENCY || field == COST_PATHS
               ? is_own_figure(cells, LATENCY_SOURCE, LATENCY_CORE)
               : field != COST_RTHROUGHPUT || is_own_figure(cells, RTHROUGHPUT_SOURCE, RTHROUGHPUT_CORE);
}

static bool read_field(Import *import, const SheetRow *cells, CostField field, ImportRow *row, Error *error) {
    const char *const text = cell(cells, field);
    double value = NAN;
    bool is_given = false;
    /* People also write ports their own way. */
    if (field == COST_PORTS && text && text[0] != '{')
        return import_add_notice(import, "ignoring ports that are not written as {\"P0\": 0.5}", error);
    if (cost_field_is_json(field))
        return cost_read_text(&row->cost, field, text, &import->arena) ||
               (json_read_check(error) && arena_check(&import->arena, error) &&
                FAIL_AT(import, cells->line, error, "%s must be %s. Mend or empty it",
                        cost_fields[field].name, cost_expected(field)));
    if (cost_field_is_number(field) && !read_number(import, cells, field, &value, &is_given, error))
        return false;
    if (!is_given)
        return true;
    /* LLVM gives a throughput of 0 to an instruction that needs no unit. */
    if (field == COST_RTHROUGHPUT && import->sources.items[row->source].kind != KIND_MODELED
            ? row_set_rthroughput(import, row, value)
            : cost_is_possible(value) || row_refuse(import, row, cost_fields[field].name, value))
        cost_set_number(&row->cost, field, fabs(value));
    else
        row_skip(row, row->reason);
    return true;
}

/* People change an exported figure and leave its bottom, so that counts only where the row says "not exact".
 */
static Figure figure_of_row(const SheetRow *cells, size_t exactness, Figure read, Figure implied) {
    const bool is_range = text_matches_any(span_of("0 false FALSE False"), cells->cells[exactness]);
    return is_range && !isnan(read.max) && !(read.min > read.max) ? read : implied;
}

static bool read_cost(Import *import, const SheetRow *cells, ImportRow *row, Error *error) {
    Cost *const cost = &row->cost;
    for (CostField field = 0; field < COST_FIELD_COUNT; field++)
        if (is_own_field(cells, field) && !read_field(import, cells, field, row, error))
            return false;
    const bool is_modeled = import->sources.items[row->source].kind == KIND_MODELED;
    cost->latency = figure_of_row(cells, LATENCY_EXACT, cost->latency,
                                  paths_qualify_latency(is_modeled ? NULL : cost->paths, cost->latency.max));
    cost->rthroughput =
        figure_of_row(cells, RTHROUGHPUT_EXACT, cost->rthroughput, figure_exact(cost->rthroughput.max));
    return !cell(cells, COST_MEMORY) || memory_from_name(cell(cells, COST_MEMORY), &cost->memory) ||
           import_add_notice(import, "ignoring memory that is not load, store or load+store", error);
}

static bool read_origin(Import *import, const SheetRow *cells, ImportRow *row, Error *error) {
    const char *const kind = keep_lower_case(import, cells, KIND);
    const char *const status = keep_lower_case(import, cells, COST_STATUS);
    Source source = {
        .name = cell(cells, SOURCE), .version = cell(cells, SOURCE_VERSION), .id = cell(cells, SOURCE_ID)};
    if (status && !status_from_name(status, &row->cost.status))
        return FAIL_AT(import, cells->line, error,
                       "'%.60s' is not a status. Write ok, noisy or suspect, or rename the column", status);
    if (kind && !kind_from_name(kind, &source.kind))
        return FAIL_AT(import, cells->line, error,
                       "'%.60s' is not a kind. Write measured or modeled, or rename the column", kind);
    if (row->cost.status != STATUS_OK)
        row->cost.reason =
            cell(cells, COST_REASON) ? keep(import, cells, COST_REASON) : "the file marks it so";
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
    if (cells->has_column[THROUGHPUT] && cells->has_column[COST_RTHROUGHPUT] &&
        !import_add_notice(import, "ignoring the column throughput, since there is rthroughput", error))
        return false;
    if (cells->has_column[THROUGHPUT] && !cells->has_column[COST_RTHROUGHPUT])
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
    if (cell(cells, MEASURED_ON))
        row_skip(row, "it was measured on another core");
    if (!row->opcode && row->lines && strchr(row->lines, '\n'))
        row_skip(row, "it is a sequence of instructions");
    return read_origin(import, cells, row, error) && read_cost(import, cells, row, error);
}

/* The layout borrows `titles`. */
static SheetLayout make_layout(const char *titles[COLUMN_COUNT]) {
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        titles[i] = i < COST_FIELD_COUNT && !other_titles[i] ? cost_fields[i].name : other_titles[i];
    return (SheetLayout){titles, COLUMN_COUNT, units, is_header, read_row};
}

static bool recognises(Span text) {
    const char *titles[COLUMN_COUNT];
    const SheetLayout layout = make_layout(titles);
    return sheet_recognises(text, &layout);
}

static bool check_limits(const Import *import, Error *error) {
    const char *titles[COLUMN_COUNT];
    const SheetLayout layout = make_layout(titles);
    return sheet_check_limits(import, &layout, error);
}

static bool read_file(Import *import, Error *error) {
    const char *titles[COLUMN_COUNT];
    const SheetLayout layout = make_layout(titles);
    return sheet_read(import, &layout, error);
}

const Importer user_csv_importer = {.format = "CSV",
                                    .source = "csv",
                                    .has_core_column = true,
                                    .recognises = recognises,
                                    .check_limits = check_limits,
                                    .read = read_file};
