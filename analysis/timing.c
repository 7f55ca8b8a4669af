#include "analysis/timing.h"

#include "isa/riscv/pseudo.h"
#include "isa/variant.h"

int forms_compare(const void *left, const void *right) {
    const Form *const a = &((const StoredForm *)left)->form;
    const Form *const b = &((const StoredForm *)right)->form;
    if (a->isa != b->isa)
        return a->isa < b->isa ? -1 : 1;
    const int order = strcmp(a->opcode, b->opcode);
    return order ? order : variants_compare(a->variant, b->variant);
}

/* A standing is the sum of these and the source's place. */
static const int64_t PER_DISTANCE = 1000000, PER_STEP = 100000000, GAP = 2000000000;

/* perfdb's own table says what an x86 core lacks, and a part that ran it anyway was not sold so. Elsewhere
 * only LLVM's defaults say it, and a measurement overrules them. */
static bool overrules_measurements(const Timing *row) {
    return row->cost.status == STATUS_UNSUPPORTED && row->core->isa == ISA_X86_64 &&
           !isnan(row->dispatch_width);
}

void timing_rank(Timing *row, int distance, size_t source_place) {
    const int64_t place = (int64_t)source_place;
    row->trust = row->step * PER_STEP + distance * PER_DISTANCE + place;
    if (row->cost.status == STATUS_OK)
        row->standing = row->trust;
    else if (row->source->kind == KIND_MODELED)
        row->standing = overrules_measurements(row) ? place : GAP + place;
    else
        row->standing = NEVER_BEST;
}

/* Keeps the more trusted of `chosen` and a row that has what is wanted. */
static void consider(const Timing **chosen, const Timing *row, bool has_it) {
    if (has_it && row->cost.status == STATUS_OK && (!*chosen || row->trust < (*chosen)->trust))
        *chosen = row;
}

typedef enum { WANT_LATENCY, WANT_RTHROUGHPUT } WantedFigure;

static Figure figure_of(const Timing *row, WantedFigure wanted) {
    return wanted == WANT_LATENCY ? row->cost.latency : row->cost.rthroughput;
}

/* The most trusted row that has the figure. A bound or a range gives way to the most trusted exact figure,
 * unless it shows that to be wrong. Where the first row is not ok, the core has no figure. */
static const Timing *choose_figure(const TimingList *rows, WantedFigure wanted) {
    const Timing *first = NULL, *exact = NULL;
    for (size_t i = 0; i < rows->count && rows->items[0].cost.status == STATUS_OK; i++) {
        const Timing *const row = &rows->items[i];
        consider(&first, row, figure_is_known(figure_of(row, wanted)));
        consider(&exact, row, figure_is_exact(figure_of(row, wanted)));
    }
    return first && exact && !figures_disagree(figure_of(first, wanted), figure_of(exact, wanted)) ? exact
                                                                                                   : first;
}

static void move_forward(const TimingList *rows, Timing *row) {
    for (; row > rows->items && row[-1].standing > row->standing; row--) {
        const Timing moved = *row;
        row[0] = row[-1];
        row[-1] = moved;
    }
}

void timings_sort(TimingList *rows) {
    if (rows->count < 2)
        return;
    ARRAY_EACH (Timing, row, rows) {
        row->standing = row->cost.status == STATUS_OK ? row->trust : row->standing;
        move_forward(rows, row);
    }
    /* Most forms that load have a latency that is only a bound, so the throughput speaks for a row. */
    const WantedFigure main =
        figure_is_known(rows->items->cost.rthroughput) ? WANT_RTHROUGHPUT : WANT_LATENCY;
    const Timing *const chosen =
        figure_is_known(figure_of(rows->items, main)) ? choose_figure(rows, main) : NULL;
    if (chosen && chosen != rows->items) {
        Timing *const best = &rows->items[chosen - rows->items];
        best->standing = 0;
        move_forward(rows, best);
    }
}

void timings_mark_best(TimingList *rows) {
    const Timing *const latency = choose_figure(rows, WANT_LATENCY);
    const Timing *const rthroughput = choose_figure(rows, WANT_RTHROUGHPUT);
    ARRAY_EACH (Timing, row, rows) {
        row->is_best = timings_leads(rows, row);
        row->has_best_latency = row == latency;
        row->has_best_rthroughput = row == rthroughput;
    }
}

bool timing_is_borrowed(const Timing *row) {
    return row->borrowed == BORROWED_YES && row->cost.status != STATUS_UNSUPPORTED;
}

bool timing_is_mispriced(const Timing *row) {
    return row->source && row->source->kind == KIND_MODELED && row->cost.status == STATUS_OK &&
           riscv_mca_mistakes_pseudo(&row->form);
}

bool timing_is_firm(const Timing *row) {
    return !timing_is_borrowed(row) && !timing_is_mispriced(row);
}

const char *timing_other_core(const Timing *row) {
    if (row->measured_on)
        return row->measured_on->name;
    return row->cost.status == STATUS_UNSUPPORTED || text_equal(row->model, row->core->name) ? NULL
                                                                                             : row->model;
}

static void choose_origins(const TimingList *rows, BestTiming *best) {
    for (const Timing *row = rows->items; row < rows->items + rows->count && row->cost.status == STATUS_OK;
         row++) {
        consider(&best->paths_from, row, row->cost.paths != NULL);
        consider(&best->uops_from, row, !isnan(row->cost.uops));
        consider(&best->ports_from, row, row->cost.ports != NULL);
        if (!best->row.sched_class)
            best->row.sched_class = row->sched_class;
        if (best->row.cost.memory == MEMORY_NONE)
            best->row.cost.memory = row->cost.memory;
    }
    best->latency_from = choose_figure(rows, WANT_LATENCY);
    best->rthroughput_from = choose_figure(rows, WANT_RTHROUGHPUT);
    if (best->paths_from && best->latency_from && best->paths_from->trust > best->latency_from->trust)
        best->paths_from = NULL;
}

bool timings_merge(const TimingList *rows, BestTiming *best) {
    if (rows->count == 0 || rows->items[0].standing == NEVER_BEST)
        return false;
    *best = (BestTiming){.row = rows->items[0], .rows = *rows};
    if (best->row.cost.status != STATUS_OK)
        return true;
    choose_origins(rows, best);
    Cost *const merged = &best->row.cost;
    if (best->latency_from) {
        merged->latency = best->latency_from->cost.latency;
        const bool has_better_paths = best->paths_from && best->paths_from != best->latency_from;
        merged->bypass_latency = has_better_paths ? (double)NAN : best->latency_from->cost.bypass_latency;
        best->row.has_best_latency = best->latency_from->has_best_latency;
    }
    if (best->rthroughput_from) {
        merged->rthroughput = best->rthroughput_from->cost.rthroughput;
        best->row.has_best_rthroughput = best->rthroughput_from->has_best_rthroughput;
    }
    merged->paths = best->paths_from ? best->paths_from->cost.paths : NULL;
    merged->uops = best->uops_from ? best->uops_from->cost.uops : (double)NAN;
    merged->ports = best->ports_from ? best->ports_from->cost.ports : NULL;
    return true;
}

void timings_describe_absence(const TimingList *rows, const StoredForm *form, const StoredCore *core,
                              BestTiming *best) {
    *best = (BestTiming){.row = {.core = core,
                                 .form_id = form->id,
                                 .form = form->form,
                                 .cost = cost_unknown(),
                                 .dispatch_width = NAN,
                                 .standing = NEVER_BEST}};
    best->row.cost.status = rows->count ? rows->items[0].cost.status : STATUS_UNMODELED;
    best->row.cost.reason = rows->count && rows->items[0].cost.reason
                                ? rows->items[0].cost.reason
                                : "no source in use has a row for this form on this core";
}

Disagreement timings_contrast(const Timing *left, const Timing *right) {
    const bool are_ok = left->cost.status == STATUS_OK && right->cost.status == STATUS_OK;
    return (Disagreement){are_ok && figures_disagree(left->cost.latency, right->cost.latency),
                          are_ok && figures_disagree(left->cost.rthroughput, right->cost.rthroughput)};
}

bool timings_disagree(const Timing *left, const Timing *right) {
    const Disagreement found = timings_contrast(left, right);
    return found.on_latency || found.on_rthroughput;
}
