#include "query/audit/verdict.h"

#include <string.h>

/* Figures disagree beyond these. */
static const double LATENCY_CYCLES = 0.5;
static const double LATENCY_RATIO = 1.1;
static const double RTHROUGHPUT_RATIO = 1.25;

/* What a figure counts as at least, so that a zero has a ratio. */
static const double LEAST_LATENCY = 0.5;
static const double LEAST_RTHROUGHPUT = 0.1;

static double ratio_of(double left, double right, double least) {
    return fmax(fmax(left, right), least) / fmax(fmin(left, right), least);
}

/* Keeps the worse of `worst` and this pair. */
static void compare_path(const Path *measured, const Path *twin, FigureCheck *worst) {
    const double modeled = twin->max;
    const double nearest = fmin(measured->max, fmax(modeled, isnan(measured->min) ? 0 : measured->min));
    FigureCheck found = {.modeled = modeled,
                         .measured = nearest,
                         .is_bound = isnan(measured->min),
                         .ratio = ratio_of(modeled, nearest, LEAST_LATENCY)};
    found.disagrees = fabs(modeled - nearest) > LATENCY_CYCLES && found.ratio > LATENCY_RATIO;
    memcpy(found.from, twin->from, END_SIZE);
    memcpy(found.to, twin->to, END_SIZE);
    /* Where the model's path is itself a bound, only one below the measurement says anything. */
    if (isnan(twin->min) && modeled >= nearest)
        return;
    if (found.disagrees != worst->disagrees ? found.disagrees : found.ratio > worst->ratio)
        *worst = found;
}

static bool has_ends(const Path *path) {
    return path->from[0] && path->to[0];
}

static void compare_named_paths(const Paths *measured, const Paths *modeled, FigureCheck *worst) {
    for (const Path *path = measured->items; path < measured->items + measured->count; path++) {
        for (const Path *twin = modeled->items; has_ends(path) && twin < modeled->items + modeled->count;
             twin++) {
            if (strcmp(path->from, twin->from) == 0 && strcmp(path->to, twin->to) == 0)
                compare_path(path, twin, worst);
        }
    }
}

/* A figure that names no operands is of the longest path. Beside a load it may be of any, as a chain through
 * the address is hard to build; the model's nearest then stands for it. */
static void compare_longest(const Path *longest, const Cost *model, const Paths *modeled,
                            FigureCheck *worst) {
    Path chosen = modeled->count ? modeled->items[0] : (Path){.max = model->latency};
    const bool is_any = (model->memory & MEMORY_LOAD) && !isnan(longest->min);
    for (const Path *path = modeled->items; path < modeled->items + modeled->count; path++) {
        if (is_any ? fabs(path->max - longest->max) < fabs(chosen.max - longest->max)
                   : path->max > chosen.max)
            chosen = *path;
    }
    compare_path(longest, &chosen, worst);
}

/* A source that gives only its shortest and longest path beside a load still tells the path between
 * registers. */
static void compare_shortest(const Paths *measured, const Paths *modeled, FigureCheck *worst) {
    if (measured->count != 2 || modeled->count < 2 || has_ends(&measured->items[0]) ||
        !(measured->items[0].min >= 1))
        return;
    const Path *least = modeled->items;
    for (const Path *path = modeled->items; path < modeled->items + modeled->count; path++)
        least = path->max < least->max ? path : least;
    compare_path(&measured->items[0], least, worst);
}

static void compare_latency(const Cost *model, const Cost *measurement, FigureCheck *worst) {
    Paths modeled;
    Paths measured;
    paths_read(model->latency_paths, &modeled);
    paths_read(measurement->latency_paths, &measured);
    compare_named_paths(&measured, &modeled, worst);
    Path longest = {.min = measurement->latency, .max = measurement->latency};
    for (size_t i = 0; i < measured.count; i++) {
        if (measured.items[i].max == measurement->latency)
            longest = measured.items[i];
    }
    if (model->memory == MEMORY_LOAD)
        compare_shortest(&measured, &modeled, worst);
    /* A chain through a store times the forwarding to a load as well, which a model does not describe. */
    if ((!has_ends(&longest) || modeled.count == 0) && !(model->memory & MEMORY_STORE))
        compare_longest(&longest, model, &modeled, worst);
}

static void compare_rthroughput(double modeled, double measured, FigureCheck *found) {
    *found = (FigureCheck){
        .modeled = modeled, .measured = measured, .ratio = ratio_of(modeled, measured, LEAST_RTHROUGHPUT)};
    found->disagrees = found->ratio > RTHROUGHPUT_RATIO;
}

bool verdict_reach(const TimingList *rows, Verdict *verdict) {
    const Timing *model = NULL;
    ARRAY_EACH (const Timing, row, rows) {
        if (!model && row->cost.status == STATUS_OK && row->source->kind == KIND_MODELED)
            model = row;
    }
    if (!model)
        return false;
    *verdict = (Verdict){.model = *model};
    FigureCheck *const latency = &verdict->figures[FIGURE_LATENCY];
    FigureCheck *const rthroughput = &verdict->figures[FIGURE_RTHROUGHPUT];
    ARRAY_EACH (const Timing, row, rows) {
        if (row->cost.status != STATUS_OK || row->source->kind != KIND_MEASURED)
            continue;
        if (!latency->source && !isnan(row->cost.latency) && !isnan(model->cost.latency)) {
            compare_latency(&model->cost, &row->cost, latency);
            latency->source = latency->ratio > 0 ? row->source : NULL;
        }
        if (!rthroughput->source && !isnan(row->cost.rthroughput) && !isnan(model->cost.rthroughput)) {
            compare_rthroughput(model->cost.rthroughput, row->cost.rthroughput, rthroughput);
            rthroughput->source = row->source;
        }
    }
    verdict->ratio =
        fmax(latency->disagrees ? latency->ratio : 0, rthroughput->disagrees ? rthroughput->ratio : 0);
    return latency->source || rthroughput->source;
}
