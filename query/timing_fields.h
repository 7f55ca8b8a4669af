/* A timing as the fields that every JSON and CSV report gives it, and as the words that tables use. */
#ifndef PERFDB_QUERY_TIMING_FIELDS_H
#define PERFDB_QUERY_TIMING_FIELDS_H

#include "query/cost_text.h"
#include "query/report.h"
#include "store/timings.h"

/* Initialisers to put among a report's columns. Tables leave these out. */
/* clang-format off */
#define DATA_COLUMN(key) {.name = (key), .traits = COLUMN_DATA_ONLY}
/* Scripts may count a CSV's columns, so those that came after the first release go last. */
#define LATER_COLUMN(key) {.name = (key), .traits = COLUMN_DATA_ONLY | COLUMN_LAST}
#define COST_COLUMN(id, key, type, member, format) {.name = (key), .traits = COLUMN_DATA_ONLY | ((format) > 1 ? COLUMN_LAST : 0)},
#define TIMING_COLUMNS                                                                                       \
    DATA_COLUMN("core"), DATA_COLUMN("isa"), DATA_COLUMN("opcode"), DATA_COLUMN("variant"), DATA_COLUMN("asm"), \
    COST_STATUS_FIELDS(COST_COLUMN)                                                                          \
    DATA_COLUMN("kind"), DATA_COLUMN("source"), DATA_COLUMN("source_version"), DATA_COLUMN("source_id"),     \
    DATA_COLUMN("model"), DATA_COLUMN("borrowed"),                                                           \
    COST_MAIN_FIELDS(COST_COLUMN) DATA_COLUMN("best"), COST_FURTHER_FIELDS(COST_COLUMN)                      \
    DATA_COLUMN("dispatch_width"), DATA_COLUMN("note"),                                                      \
    LATER_COLUMN("latency_exact"), LATER_COLUMN("rthroughput_exact"), LATER_COLUMN("step"),                  \
    LATER_COLUMN("measured_on"), LATER_COLUMN("latency_best"), LATER_COLUMN("rthroughput_best"),             \
    LATER_COLUMN("sched_class"), LATER_COLUMN("extensions")
/* For a merged row, whose figures may each have an origin of their own. */
#define FIGURE_ORIGIN_COLUMNS                                                                                \
    LATER_COLUMN("latency_step"), LATER_COLUMN("latency_core"),                                              \
    LATER_COLUMN("rthroughput_step"), LATER_COLUMN("rthroughput_core")
/* clang-format on */

/* Fills the next cell. */
void report_cost_field(Report *report, const Cost *cost, CostField field);

/* Fills the cells of TIMING_COLUMNS. `row->source` may be NULL. */
void report_timing(Report *report, const Timing *row);
/* Its three parts: up to `asm`; from `status` on, which rows with one cost share; and the form's class and
 * extensions. */
void report_timing_names(Report *report, const Timing *row);
void report_timing_figures(Report *report, const Timing *row);
void report_timing_class(Report *report, const Timing *row);

/* report_timing for a line that has no form: all is null but the core, its ISA and the reason. */
void report_no_timing(Report *report, const StoredCore *core, const char *reason);

/* Fills the cells of FIGURE_ORIGIN_COLUMNS. */
void report_figure_origins(Report *report, const BestTiming *best);

void report_borrowing(Report *report, Borrowing borrowed);

/* Each appends to `text`. */
/* "llvm-mca 22.1.0", "uops.info". */
void describe_source(Buffer *text, const Source *source);
/* "cyclone (Apple A7)". */
void describe_model(Buffer *text, Isa isa, const char *model);
/* A sentence that warns of a borrowed model. */
void describe_borrowing(Buffer *text, const StoredCore *core, const char *model);
/* See timing_is_mispriced. */
#define MISPRICED_NOTE "doubtful: llvm-mca takes the wrong scheduling class at this vector type"
/* The row's note, after a warning where its extension is optional, its line needs {vex} or it is mispriced.
 */
void describe_note(Buffer *text, const Timing *row);
/* "measured on a relative". Static. */
const char *step_meaning(OriginStep step);
/* Nothing for a core's own figures; else " on grace (step 2)" or " BORROWED from apple-m1 (step 4)". */
void describe_other_core(Buffer *text, const Timing *row);
/* The row's source, in as few words as tell it from the others of `rows`, then describe_other_core. */
void describe_origin(Buffer *text, const Timing *row, const TimingList *rows);

#endif
