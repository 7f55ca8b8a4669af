/* The table of lines for people: one row for each instruction, within TABLE_WIDTH. Lines are held until it is
 * known whether they are in a loop, whose table has a column for each port. */
#ifndef PERFDB_QUERY_LOOPS_LINE_TABLE_H
#define PERFDB_QUERY_LOOPS_LINE_TABLE_H

#include "analysis/annotator.h"
#include "query/laid_row.h"
#include "query/loops/origins.h"

enum { TABLE_WIDTH = 120 };

typedef enum {
    CELL_LATENCY,
    CELL_RTHROUGHPUT,
    CELL_UOPS,
    CELL_ORIGIN,
    CELL_FORM,
    CELL_PORTS,
    CELL_COUNT
} FormCell;

/* By FormCell, in the size of a vector, so that the compiler compares them all at once. */
typedef struct {
    uint8_t of[16];
} CellWidths;

/* What all the lines of a form show, as printable text. */
typedef struct {
    Span texts[CELL_COUNT];
    Span remark; /* empty unless the line has no cost */
    bool is_borrowed;
    CellWidths widths;
} FormCells;

typedef struct {
    size_t number; /* 0 for the name of a function */
    size_t ordinal;
    size_t core_index;
    KeptText text; /* printable, in the held text */
    size_t width;
    const FormCells *cells;
} HeldLine;

/* The widths of the columns that all tables of lines have. */
typedef struct {
    size_t number;
    size_t text;
    size_t cells[CELL_COUNT];
} LineWidths;

typedef ARRAY(FormCells *) FormCellList;

/* Start from {.report, .width} and call line_table_switch; the holder calls line_table_release. */
typedef struct {
    const Annotator *annotator;
    const CoreList *cores;
    Report *report; /* a table */
    size_t width;
    bool has_printed;
    ARRAY(HeldLine) held;
    Buffer held_text;
    ARRAY(FormCellList) forms; /* for each core, by FormCost.index */
    Map gaps;                  /* the cells of lines without a form, by their text */
    FormCellList gap_cells;
    Origins origins;
    bool has_chain_marks;
    Arena arena;
    Buffer text;
} LineTable;

/* The lines from here on are this annotator's. None may be held. */
void line_table_switch(LineTable *table, const Annotator *annotator, const CoreList *cores);

/* Takes a line or the start of a function. */
bool line_table_add(LineTable *table, const Annotation *next, Error *error);

/* Parts the next block of output from any before it. */
void line_table_start_block(LineTable *table);

/* Prints and forgets the lines before the one with this ordinal; with SIZE_MAX, all. */
bool line_table_flush(LineTable *table, size_t ordinal, Error *error);

/* Forgets the lines that a loop's table has shown. */
void line_table_drop(LineTable *table);

/* Of the first `count` held lines, on one core or with SIZE_MAX on all. */
LineWidths line_table_measure(const LineTable *table, size_t count, size_t core_index);

/* Starts a row with the line's number. */
static inline LaidRow line_table_start_row(const LineTable *table, const HeldLine *line, size_t width) {
    char digits[INTEGER_DIGITS];
    LaidRow row = report_start_laid_row(table->report);
    laid_row_right(&row, span_of_integer(line->number, digits), width, STYLE_PLAIN);
    return row;
}

void line_table_lay_text(LineTable *table, const HeldLine *line, size_t width, LaidRow *row);

void line_table_release(LineTable *table);

#endif
