/* Every form's rows on every core, read and ranked as the reports have them, so that the page ranks nothing.
 * One pass writes them twice: form by form in full, and core by core in brief. */
#include "site/writer.h"

#include "query/cost_text.h"
#include "query/timing_fields.h"

/* So many forms on every core of an ISA fit into what a reader keeps. */
enum { FORMS_BETWEEN_FORGETTING = 768 };

/* In this order in a RowsFile. Each refers to items of those before it. */
typedef enum { POOL_PORTS, POOL_COSTS, POOL_ROWS, POOL_LISTS, POOL_GROUPINGS, POOL_ANSWERS } RowPool;
enum { POOL_COUNT = POOL_ANSWERS + 1 };

typedef struct {
    const StoredCore *core;
    Pool cells;
    Buffer picks; /* a cell for each tabled form */
} CoreTable;

typedef struct {
    SiteWriter *site;
    ARRAY(CoreTable) tables;
    TimingList rows;
    ARRAY(size_t) groups; /* the lists of one form, each once */
    Buffer key;

    /* Of the file at hand. */
    Pool pools[POOL_COUNT];
    TextList cells; /* for each list, what a core's table says of it */
    Buffer opcodes;
    Arena arena;
} RowWriter;

#define KEY_ADD(key, value) buffer_add((key), (Span){(const char *)&(value), sizeof(value)})

static size_t add_origin(SiteWriter *site, const Timing *row) {
    Buffer *const json = &site->origins.next;
    tuple_open(json);
    writer_add_source(site, json, row->source);
    tuple_count(json, row->step);
    writer_add_core(site, json, row->measured_on);
    tuple_text(json, row->model);
    tuple_count(json, row->borrowed);
    tuple_number(json, row->dispatch_width);
    tuple_number(json, (double)row->trust);
    tuple_number(json, row->standing == NEVER_BEST ? (double)NAN : (double)row->standing);
    tuple_flag(json, timing_is_borrowed(row));
    tuple_close(json);
    return pool_add(&site->origins);
}

static size_t add_ports(Pool *pool, const Ports *ports) {
    Buffer *const json = &pool->next;
    tuple_open(json);
    tuple_open(json);
    ARRAY_EACH (const Port, port, ports) {
        tuple_open(json);
        tuple_text(json, port->name);
        tuple_number(json, port->pressure);
        tuple_close(json);
    }
    tuple_close(json);
    (ports->groups ? tuple_open : tuple_null)(json);
    for (size_t i = 0; ports->groups && i < ports->group_count; i++) {
        tuple_open(json);
        tuple_number(json, ports->groups[i].cycles);
        PORT_SET_EACH (port, ports->groups[i].ports)
            tuple_count(json, port);
        tuple_close(json);
    }
    if (ports->groups)
        tuple_close(json);
    tuple_close(json);
    return pool_add(pool);
}

static void add_figure(Buffer *json, Figure figure) {
    if (figure_is_exact(figure) || !figure_is_known(figure)) {
        tuple_number(json, figure.max);
        return;
    }
    tuple_open(json);
    tuple_number(json, figure.min);
    tuple_number(json, figure.max);
    tuple_close(json);
}

static void add_path_end(Buffer *json, PathEnd end) {
    if (end.kind == END_OPERAND)
        tuple_count(json, end.operand);
    else
        tuple_text(json, path_end_name(end));
}

static void add_paths(Buffer *json, const LatencyPaths *paths) {
    if (!paths) {
        tuple_null(json);
        return;
    }
    tuple_open(json);
    ARRAY_EACH (const LatencyPath, path, paths) {
        tuple_open(json);
        add_path_end(json, path->from);
        add_path_end(json, path->to);
        add_figure(json, path->cycles);
        tuple_close(json);
    }
    tuple_close(json);
}

static size_t add_cost(Pool *pools, const Timing *row) {
    const Span key = {(const char *)&row->figures_place, sizeof row->figures_place};
    size_t place = 0;
    if (pool_recall(&pools[POOL_COSTS], key, &place))
        return place;
    const Cost *const cost = &row->cost;
    Buffer *const json = &pools[POOL_COSTS].next;
    tuple_open(json);
    tuple_text(json, status_name(cost->status));
    tuple_text(json, cost->reason);
    tuple_text(json, memory_name(cost->memory));
    add_figure(json, cost->latency);
    tuple_number(json, cost->bypass_latency);
    add_paths(json, cost->paths);
    add_figure(json, cost->rthroughput);
    tuple_number(json, cost->spread);
    tuple_number(json, cost->uops);
    tuple_number(json, cost->ports ? (double)add_ports(&pools[POOL_PORTS], cost->ports) : (double)NAN);
    tuple_close(json);
    return pool_add_as(&pools[POOL_COSTS], key);
}

/* The row's line where it is not the form's; else NULL. */
static const char *other_line(const Timing *row, const Form *form) {
    return row->form.assembly == form->assembly ? NULL : row->form.assembly;
}

static size_t add_row(RowWriter *writer, const Timing *row, const Form *form) {
    Buffer *const json = &writer->pools[POOL_ROWS].next;
    Buffer note = {0};
    describe_note(&note, row);
    const Disagreement disagreement = timings_contrast(row, writer->rows.items);
    tuple_open(json);
    tuple_count(json, add_origin(writer->site, row));
    tuple_count(json, add_cost(writer->pools, row));
    tuple_take(json, &note);
    tuple_text(json, other_line(row, form));
    tuple_flag(json, row->is_optional);
    tuple_flag(json, disagreement.on_latency);
    tuple_flag(json, disagreement.on_rthroughput);
    tuple_close(json);
    return pool_add(&writer->pools[POOL_ROWS]);
}

/* Where the core lacks the form, whose model says so is of no interest. */
static const char *make_cell(RowWriter *writer, const BestTiming *best) {
    const Cost *const cost = &best->row.cost;
    if (!best->row.source || cost->status == STATUS_UNSUPPORTED)
        return "null";
    Buffer json = {0}, ports = {0};
    describe_ports(&ports, cost->ports);
    tuple_open(&json);
    tuple_text(&json, status_name(cost->status));
    add_figure(&json, cost->latency);
    add_figure(&json, cost->rthroughput);
    tuple_number(&json, cost->uops);
    tuple_take(&json, &ports);
    const Timing *const origins[] = {best->latency_from, best->rthroughput_from, best->uops_from,
                                     best->ports_from};
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        tuple_number(&json, origins[i] ? (double)add_origin(writer->site, origins[i]) : (double)NAN);
    tuple_close(&json);
    return arena_take(&writer->arena, &json);
}

static Span make_list_key(RowWriter *writer, const Form *form) {
    Buffer *const key = &writer->key;
    buffer_truncate(key, 0);
    ARRAY_EACH (const Timing, row, &writer->rows) {
        const uintptr_t parts[] = {row->figures_place,      (uintptr_t)row->measured_on,
                                   (uintptr_t)row->model,   (uintptr_t)other_line(row, form),
                                   row->borrowed,           row->is_optional,
                                   timing_is_mispriced(row)};
        KEY_ADD(key, parts);
        KEY_ADD(key, row->trust);
        KEY_ADD(key, row->dispatch_width);
    }
    return buffer_span(key);
}

/* The place of the rows that were just read. */
static size_t add_list(RowWriter *writer, const Form *form) {
    Pool *const lists = &writer->pools[POOL_LISTS];
    const Span key = make_list_key(writer, form);
    size_t place = 0;
    if (pool_recall(lists, key, &place))
        return place;
    BestTiming best = {0};
    const bool has_best = timings_merge(&writer->rows, &best);
    tuple_open(&lists->next);
    tuple_open(&lists->next);
    ARRAY_EACH (const Timing, row, &writer->rows)
        tuple_count(&lists->next, add_row(writer, row, form));
    tuple_close(&lists->next);
    tuple_flag(&lists->next, has_best);
    const Timing *const origins[] = {best.latency_from, best.rthroughput_from};
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        tuple_number(&lists->next, origins[i] ? (double)(origins[i] - writer->rows.items) : (double)NAN);
    tuple_close(&lists->next);
    place = pool_add_as(lists, key);
    if (place == writer->cells.count && !ARRAY_PUSH(&writer->cells, make_cell(writer, &best)))
        writer->arena.failed = true;
    return place;
}

static size_t find_group(RowWriter *writer, size_t list) {
    size_t group = 0;
    while (group < writer->groups.count && writer->groups.items[group] != list)
        group++;
    if (group == writer->groups.count && !ARRAY_PUSH(&writer->groups, list))
        writer->arena.failed = true;
    return group;
}

static void pick_cell(CoreTable *table, const char *cell) {
    buffer_add_text(&table->cells.next, cell);
    tuple_count(&table->picks, pool_add(&table->cells));
}

static bool add_form(RowWriter *writer, const StoredForm *form, Error *error) {
    Pool *const grouping = &writer->pools[POOL_GROUPINGS];
    Pool *const answer = &writer->pools[POOL_ANSWERS];
    const bool is_tabled = form_is_tabled(&form->form);
    const char *extensions = NULL;
    writer->groups.count = 0;
    tuple_open(&grouping->next);
    ARRAY_EACH (CoreTable, table, &writer->tables) {
        if (!timings_read(writer->site->reader, form, table->core, &writer->arena, &writer->rows, error))
            return false;
        const size_t list = add_list(writer, &form->form);
        if (list >= writer->cells.count)
            return FAIL_MEMORY(error);
        tuple_count(&grouping->next, find_group(writer, list));
        if (is_tabled)
            pick_cell(table, writer->cells.items[list]);
        if (writer->rows.count > 0 && !extensions)
            extensions = writer->rows.items->extensions;
    }
    tuple_close(&grouping->next);
    tuple_open(&answer->next);
    tuple_text(&answer->next, extensions);
    tuple_count(&answer->next, pool_add(grouping));
    ARRAY_EACH (const size_t, list, &writer->groups)
        tuple_count(&answer->next, *list);
    tuple_close(&answer->next);
    tuple_count(&writer->opcodes, pool_add(answer));
    return arena_check(&writer->arena, error) && buffer_check(&writer->key, error);
}

static size_t file_size(const RowWriter *writer) {
    size_t size = writer->opcodes.size;
    for (size_t i = 0; i < POOL_COUNT; i++)
        size += writer->pools[i].items.size;
    return size;
}

/* Adds whole opcodes from the form at `next` on, until the file is full. */
static bool fill_file(RowWriter *writer, const ListedForms *forms, size_t *next, Error *error) {
    for (const size_t first = *next; *next < forms->count && file_size(writer) < SERIES_FILE_SIZE &&
                                     *next - first < FORMS_BETWEEN_FORGETTING;) {
        const char *const opcode = forms->items[*next].stored.form.opcode;
        tuple_open(&writer->opcodes);
        tuple_text(&writer->opcodes, opcode);
        for (; *next < forms->count && text_equal(forms->items[*next].stored.form.opcode, opcode); ++*next) {
            if (!add_form(writer, &forms->items[*next].stored, error))
                return false;
        }
        tuple_close(&writer->opcodes);
    }
    return true;
}

/* Moves what the writer has gathered into `json`. */
static void finish_file(RowWriter *writer, Buffer *json) {
    tuple_open(json);
    for (size_t i = 0; i < POOL_COUNT; i++) {
        tuple_list(json, &writer->pools[i].items);
        pool_release(&writer->pools[i]);
    }
    tuple_list(json, &writer->opcodes);
    tuple_close(json);
    buffer_release(&writer->opcodes);
    ARRAY_RELEASE(&writer->cells);
    arena_release(&writer->arena);
}

static bool write_files(RowWriter *writer, Isa isa, Error *error) {
    SiteWriter *const site = writer->site;
    const ListedForms *const forms = &site->forms[isa];
    const char *const name = arena_format(&site->arena, "rows-%d", (int)isa);
    TextList first_keys = {0};
    Buffer json = {0};
    bool written = true;
    for (size_t next = 0, forgotten = 0; written && next < forms->count;) {
        progress_report(site->progress, isa_name(isa), next, forms->count);
        written = (ARRAY_PUSH(&first_keys, forms->items[next].stored.form.opcode) || FAIL_MEMORY(error)) &&
                  fill_file(writer, forms, &next, error);
        finish_file(writer, &json);
        written = written && writer_put_numbered(site, name, first_keys.count - 1, &json, error);
        if (next - forgotten >= FORMS_BETWEEN_FORGETTING / 2) {
            timings_forget(site->reader);
            forgotten = next;
        }
    }
    writer_list_series(site, name, &first_keys);
    ARRAY_RELEASE(&first_keys);
    buffer_release(&json);
    return written;
}

/* Cores with the same table share a file, which has the first one's number. */
static bool write_tables(RowWriter *writer, Error *error) {
    SiteWriter *const site = writer->site;
    Map numbers = {0};
    Buffer json = {0};
    bool written = true;
    for (size_t i = 0; written && i < writer->tables.count; i++) {
        buffer_truncate(&json, 0);
        tuple_open(&json);
        tuple_list(&json, &writer->tables.items[i].cells.items);
        tuple_list(&json, &writer->tables.items[i].picks);
        tuple_close(&json);
        const Digest digest = hash_digest(buffer_span(&json));
        size_t number = site->tables.count;
        written = (map_find(&numbers, span_of(digest.hex), &number) ||
                   ((map_add(&numbers, span_of(digest.hex), number) || FAIL_MEMORY(error)) &&
                    writer_put_numbered(site, "table", number, &json, error))) &&
                  (ARRAY_PUSH(&site->tables, number) || FAIL_MEMORY(error));
    }
    map_release(&numbers);
    buffer_release(&json);
    return written;
}

bool site_write_rows(SiteWriter *site, Isa isa, Error *error) {
    RowWriter writer = {.site = site};
    bool written = true;
    ARRAY_EACH (const StoredCore, core, &site->reader->cores)
        written = written && (core->isa != isa || ARRAY_PUSH(&writer.tables, (CoreTable){.core = core}) ||
                              FAIL_MEMORY(error));
    written = written && write_files(&writer, isa, error) && write_tables(&writer, error);
    ARRAY_EACH (CoreTable, table, &writer.tables) {
        pool_release(&table->cells);
        buffer_release(&table->picks);
    }
    ARRAY_RELEASE(&writer.tables);
    ARRAY_RELEASE(&writer.rows);
    ARRAY_RELEASE(&writer.groups);
    buffer_release(&writer.key);
    return written;
}
