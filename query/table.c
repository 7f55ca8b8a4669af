#include "query/table.h"

#include "base/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BLOCK_CELLS = 40000,
    EASY_WRAP = 16, /* optional columns go before others get narrower than this */
    NARROWEST_WRAP = 8,
    LONGEST_WORD = 24, /* a longer one is broken */
    NARROWEST_LINE = 20,
    WIDEST_PADDING = 100, /* one long cell does not stretch every row */
};

void table_fit_to(Table *table, FILE *stream) {
    const bool is_terminal = isatty(fileno(stream));
    table->has_colour =
        is_terminal && span_of(getenv("NO_COLOR")).size == 0 && !span_is(span_of(getenv("TERM")), "dumb");
    int64_t width = 0;
    struct winsize window;
    if (!span_to_integer(span_of(getenv("COLUMNS")), &width) && is_terminal &&
        ioctl(fileno(stream), TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    table->line_width = width <= 0 ? SIZE_MAX : width < NARROWEST_LINE ? NARROWEST_LINE : (size_t)width;
}

/* A title may come from the data too. */
bool table_add_column(Table *table, ReportColumn column) {
    buffer_truncate(&table->text, 0);
    text_add_printable(&table->text, span_of(column.title ? column.title : column.name));
    column.title = arena_copy(&table->titles, buffer_span(&table->text));
    return !table->text.failed && !table->titles.failed &&
           ARRAY_PUSH(&table->columns, (TableColumn){.column = column});
}

static void add_cell(Table *table, Span text, TableCell cell) {
    cell.start = table->text.size;
    cell.width = (uint32_t)text_add_printable(&table->text, text);
    const size_t size = table->text.size - cell.start;
    cell.size = (uint32_t)size;
    if (table->text.failed || size > UINT32_MAX || !ARRAY_PUSH(&table->cells, cell))
        table->failed = true;
}

void table_add_cell(Table *table, Span text, TextStyle style, bool is_filler) {
    add_cell(table, text, (TableCell){.style = style, .is_filler = is_filler});
}

void table_add_prose(Table *table, Span text, TextStyle style) {
    add_cell(table, text, (TableCell){.style = style, .is_prose = true});
}

bool table_is_full(const Table *table) {
    return table->cells.count >= BLOCK_CELLS;
}

static Span title_of(const TableColumn *column) {
    return span_of(column->column.title);
}

static void measure_columns(Table *table) {
    ARRAY_EACH (TableColumn, column, &table->columns)
        column->width = 0;
    size_t index = 0;
    ARRAY_EACH (const TableCell, cell, &table->cells) {
        if (cell->is_prose)
            continue;
        TableColumn *const column = &table->columns.items[index];
        index = index + 1 < table->columns.count ? index + 1 : 0;
        if (!cell->is_filler && cell->width > column->width)
            column->width = cell->width < WIDEST_PADDING ? cell->width : WIDEST_PADDING;
    }
    ARRAY_EACH (TableColumn, column, &table->columns) {
        const size_t title = text_width(title_of(column));
        if ((column->width > 0 || !(column->column.traits & COLUMN_SPARSE)) && column->width <= title)
            column->width = title ? title : 1;
    }
}

static Span text_of(const Table *table, const TableCell *cell) {
    return (Span){cell->is_kept ? cell->kept : buffer_text(&table->text) + cell->start, cell->size};
}

static void note_words(TableColumn *column, Span text) {
    for (Span word; text.size > column->word && span_next_word(&text, &word);) {
        if (word.size > column->word && word.size <= LONGEST_WORD)
            column->word = word.size;
    }
}

static void measure_words(Table *table) {
    size_t index = 0;
    ARRAY_EACH (TableColumn, column, &table->columns)
        note_words(column, title_of(column));
    ARRAY_EACH (const TableCell, cell, &table->cells) {
        if (cell->is_prose)
            continue;
        if (table->columns.items[index].column.traits & COLUMN_WRAPS)
            note_words(&table->columns.items[index], text_of(table, cell));
        index = index + 1 < table->columns.count ? index + 1 : 0;
    }
}

/* The column's width if it wraps at `wrap`, or at its longest word. */
static size_t width_at(const TableColumn *column, size_t wrap) {
    const size_t most = column->word > wrap ? column->word : wrap;
    return (column->column.traits & COLUMN_WRAPS) && column->width > most ? most : column->width;
}

static size_t width_with(const Table *table, size_t wrap) {
    size_t total = 0;
    ARRAY_EACH (const TableColumn, column, &table->columns) {
        if (column->width > 0)
            total += (total ? COLUMN_GAP : 0) + width_at(column, wrap);
    }
    return total;
}

static void forget_words(Table *table) {
    ARRAY_EACH (TableColumn, column, &table->columns)
        column->word = 0;
}

static void fit_columns(Table *table) {
    forget_words(table);
    if (width_with(table, WIDEST_PADDING) <= table->line_width)
        return;
    for (size_t i = table->columns.count; i-- > 0 && width_with(table, EASY_WRAP) > table->line_width;) {
        if (table->columns.items[i].column.traits & COLUMN_OPTIONAL)
            table->columns.items[i].width = 0;
    }
    /* Words are broken only where nothing else makes the table fit. */
    measure_words(table);
    if (width_with(table, NARROWEST_WRAP) > table->line_width)
        forget_words(table);
    size_t wrap = WIDEST_PADDING;
    while (wrap > NARROWEST_WRAP && width_with(table, wrap) > table->line_width)
        wrap--;
    ARRAY_EACH (TableColumn, column, &table->columns)
        column->width = width_at(column, wrap);
}

/* Takes up to `width` characters off `rest`, ending at a space where there is one. */
static Span take_line(Span *rest, size_t width) {
    size_t end = rest->size <= width ? rest->size : 0;
    size_t space = 0;
    for (size_t taken = 0; end < rest->size && taken < width; taken++) {
        end += text_character_size(span_from(*rest, end));
        if (end < rest->size && rest->data[end] == ' ' && rest->data[end - 1] != ' ')
            space = end;
    }
    const Span line = span_before(*rest, end < rest->size && space ? space : end);
    *rest = span_trim(span_from(*rest, line.size));
    return line;
}

void text_add_styled(Buffer *output, Span text, TextStyle style) {
    static const char *const codes[] = {
        [STYLE_STRONG] = "\033[1m",     [STYLE_FAINT] = "\033[2m", [STYLE_GOOD] = "\033[32m",
        [STYLE_WARNING] = "\033[1;33m", [STYLE_BAD] = "\033[31m",
    };
    const bool is_styled = style != STYLE_PLAIN && text.size > 0;
    if (is_styled)
        buffer_add_text(output, codes[style]);
    buffer_add(output, text);
    if (is_styled)
        buffer_add_text(output, "\033[0m");
}

static void add_styled(const Table *table, Span text, TextStyle style, Buffer *output) {
    text_add_styled(output, text, table->has_colour ? style : STYLE_PLAIN);
}

static void add_spaces(Buffer *output, size_t count) {
    static const char spaces[] = "                                ";
    for (size_t step; count > 0; count -= step) {
        step = count < sizeof spaces - 1 ? count : sizeof spaces - 1;
        buffer_add(output, (Span){spaces, step});
    }
}

/* Prints one line of what the columns hold. `cells` gives the styles, and is NULL for the header. */
static bool print_line(Table *table, const TableCell *cells, Buffer *output) {
    bool has_more = false;
    size_t owed = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn *const column = &table->columns.items[i];
        if (column->width == 0)
            continue;
        const bool wraps = (column->column.traits & COLUMN_WRAPS) && table->line_width != SIZE_MAX;
        const Span text = take_line(&column->rest, wraps ? column->width : SIZE_MAX);
        const size_t width = text_width(text);
        const size_t padding = width < column->width ? column->width - width : 0;
        const size_t before = column->column.traits & COLUMN_RIGHT ? padding : 0;
        has_more = has_more || column->rest.size > 0;
        owed += before;
        if (text.size > 0) {
            add_spaces(output, owed);
            add_styled(table, text, cells ? cells[i].style : STYLE_STRONG, output);
            owed = 0;
        }
        owed += padding - before + COLUMN_GAP;
    }
    buffer_add_char(output, '\n');
    return has_more;
}

const TableCell *table_keep_cells(const Table *table, size_t first, Arena *arena) {
    TableCell *const cells = ARENA_NEW(arena, TableCell, table->cells.count - first + 1);
    for (size_t i = first; cells && i < table->cells.count; i++) {
        cells[i - first] = table->cells.items[i];
        cells[i - first].kept = arena_copy(arena, text_of(table, &table->cells.items[i]));
        cells[i - first].is_kept = true;
    }
    return arena->failed ? NULL : cells;
}

void table_repeat_cells(Table *table, const TableCell *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        table->failed |= !ARRAY_PUSH(&table->cells, cells[i]);
}

/* Most rows need neither wrapping nor colour, and are laid straight into a line of spaces. */
static bool print_plain_row(const Table *table, const TableCell *cells, Buffer *output) {
    size_t most = 1;
    for (size_t i = 0; i < table->columns.count; i++) {
        const size_t width = table->columns.items[i].width;
        if (width > 0 && cells[i].width > width)
            return false;
        most += width ? width + COLUMN_GAP + cells[i].size - cells[i].width : 0;
    }
    if (table->has_colour || !buffer_reserve(output, most))
        return false;
    char *at = memset(output->data + output->size, ' ', most);
    char *end = at;
    for (size_t i = 0; i < table->columns.count; i++) {
        const TableColumn *const column = &table->columns.items[i];
        if (column->width == 0)
            continue;
        const size_t padding = column->width - cells[i].width;
        if (cells[i].size > 0) {
            end = at + (column->column.traits & COLUMN_RIGHT ? padding : 0);
            memcpy(end, text_of(table, &cells[i]).data, cells[i].size);
            end += cells[i].size;
        }
        at += cells[i].size + padding + COLUMN_GAP;
    }
    end[0] = '\n';
    end[1] = '\0';
    output->size = (size_t)(end + 1 - output->data);
    return true;
}

static void print_row(Table *table, const TableCell *cells, Buffer *output) {
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn *const column = &table->columns.items[i];
        column->rest = cells ? text_of(table, &cells[i]) : title_of(column);
    }
    while (print_line(table, cells, output))
        continue;
}

/* Further lines keep the first one's indent. */
static void print_prose(const Table *table, const TableCell *cell, Buffer *output) {
    Span rest = text_of(table, cell);
    size_t indent = 0;
    while (indent < NARROWEST_LINE / 2 && span_consume(&rest, " "))
        indent++;
    do {
        add_spaces(output, indent);
        add_styled(table, take_line(&rest, table->line_width - indent), cell->style, output);
        buffer_add_char(output, '\n');
    } while (rest.size > 0);
}

void table_flush(Table *table, Buffer *output) {
    if (table->failed)
        return;
    measure_columns(table);
    fit_columns(table);
    bool has_header = false;
    for (size_t at = 0; at < table->cells.count;) {
        const TableCell *const cell = &table->cells.items[at];
        at += cell->is_prose ? 1 : table->columns.count;
        if (cell->is_prose) {
            print_prose(table, cell, output);
        } else if (at <= table->cells.count) {
            if (!has_header)
                print_row(table, NULL, output);
            has_header = true;
            if (!print_plain_row(table, cell, output))
                print_row(table, cell, output);
        }
    }
    table->cells.count = 0;
    buffer_truncate(&table->text, 0);
}

void table_release(Table *table) {
    ARRAY_RELEASE(&table->columns);
    ARRAY_RELEASE(&table->cells);
    buffer_release(&table->text);
    arena_release(&table->titles);
}
