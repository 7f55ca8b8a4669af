#include "measure/ports/survey.h"

#include <math.h>

enum { FIRST_CHUNK = 48, CHUNK_GROWTH = 5, CANDIDATES_AT_ONCE = 12, NEIGHBOURS = 48, MAX_SLOW_UOPS = 4 };
/* Blockers that no other form needed are dropped, and this many of those end the search. */
enum { MAX_DROPPED = 16 };

#define NO_FORM SIZE_MAX

static const double NEAR = 0.06;     /* relative: two throughputs that are the same */
static const double EXPLAINED = 0.8; /* the share of a form's time that its ports must account for */
static const double WHOLE = 0.12;    /* in uops: what noise may add to a reading or take from it */
static const double NOISE = 0.006;   /* of a timing; it counts for each instance of the blocker */
static const double LOOP_OVERHEAD =
    0.006;                            /* the count and branch; a blocker that is slower still was disturbed */
static const double SLOW = 1.9;       /* cycles from which an instance holds a unit that is not pipelined */
static const double SLOWEST = 40;     /* beyond which a uop is lost in the noise of the blocker's time */
static const double LEAST_PERIOD = 4; /* cycles of the blocker for each instance */

typedef struct {
    size_t form;
    size_t level; /* the ports that it would keep busy; 0 for a slow form */
    double rthroughput;
    unsigned complexity;
} QueuedForm;

typedef struct {
    const MixedCore *core;
    PortSurvey *survey;
    BlockerSet within[MAX_BLOCKERS];
    size_t filler; /* takes an issue slot and no port; or NO_FORM */
    size_t dropped;
    Mixes mixes;
    bool is_out_of_memory;
} Surveyor;

static bool is_near(double value, double wanted) {
    return fabs(value - wanted) <= NEAR * wanted;
}

static bool is_slow(const Blocker *blocker) {
    return blocker->cycles > 1;
}

void survey_split(const PortSurvey *survey, const BlockerSet *within, size_t form, double own[MAX_BLOCKERS]) {
    const FormReadings *const readings = &survey->readings[form];
    for (size_t outer = survey->blocker_count; outer-- > 0;) {
        own[outer] = (double)readings->cycles[outer];
        /* Each reading is an upper limit, also for the sets within. */
        for (size_t wider = 0; wider < outer; wider++)
            if (readings->timed & within[outer] & blocker_bit(wider))
                own[outer] = fmin(own[outer], (double)readings->cycles[wider]);
        for (size_t inner = outer + 1; inner < survey->blocker_count; inner++)
            if (readings->timed & within[inner] & blocker_bit(outer))
                own[outer] -= fmax(own[inner], 0);
    }
}

static bool is_explained(const Surveyor *surveyor, size_t form) {
    const PortSurvey *const survey = surveyor->survey;
    const double wanted = EXPLAINED * surveyor->core->forms[form].rthroughput;
    for (size_t i = 0; i < survey->blocker_count; i++)
        if ((double)survey->readings[form].cycles[i] >= wanted * (double)survey->blockers[i].port_count)
            return true;
    return false;
}

/* The most work that a form of this throughput can have on the blocker's ports. */
static double most_work(const FormTraits *form, const Blocker *blocker) {
    return form->rthroughput * (double)blocker->port_count * (1 + NEAR);
}

/* Schedulers that choose a port early keep sending uops to a busy set that is most of their choice. */
static bool is_most_of(const PortSurvey *survey, const Blocker *blocker, size_t outer) {
    return !is_slow(blocker) && (blocker->within & blocker_bit(outer)) &&
           3 * blocker->port_count > 2 * survey->blockers[outer].port_count;
}

static bool is_most_of_another(const PortSurvey *survey, const Blocker *blocker) {
    for (size_t outer = 0; outer < survey->blocker_count; outer++)
        if (is_most_of(survey, blocker, outer))
            return true;
    return false;
}

/* The blockers that may still tell something of the form. A set within another can only take over the uops
 * that are the outer set's own so far. The sets that are hardest to read come last, and are often spared. */
static BlockerSet open_questions(const Surveyor *surveyor, size_t form) {
    const PortSurvey *const survey = surveyor->survey;
    const FormReadings *const readings = &survey->readings[form];
    const FormTraits *const traits = &surveyor->core->forms[form];
    const bool is_unexplained = !is_explained(surveyor, form);
    double own[MAX_BLOCKERS];
    survey_split(survey, surveyor->within, form, own);
    BlockerSet unused = 0, with_own = 0, open = 0, last = 0;
    for (size_t i = 0; i < survey->blocker_count; i++) {
        const Blocker *const blocker = &survey->blockers[i];
        const bool is_timed = readings->timed & blocker_bit(i);
        const bool is_related = blocker->domains & traits->domains;
        unused |=
            (is_timed ? readings->cycles[i] == 0 : !is_related && !blocker->within) ? blocker_bit(i) : 0;
        with_own |= own[i] > 0 ? blocker_bit(i) : 0;
        if (is_timed || (readings->unmixable & blocker_bit(i)) ||
            most_work(traits, blocker) < fmin(blocker->cycles, SLOW) || (blocker->within & (unused | open)) ||
            (blocker->domains & ~traits->domains & DOMAIN_STORE))
            continue;
        if (is_slow(blocker)  ? is_related && is_unexplained
            : blocker->within ? (blocker->within & with_own) || (is_related && is_unexplained)
                              : is_related)
            *(is_most_of_another(survey, blocker) ? &last : &open) |= blocker_bit(i);
    }
    return open ? open : last;
}

/* Uops both on a set and on one within it. What else slows a blocker looks just like that. */
static BlockerSet split_sets(const Surveyor *surveyor, size_t form) {
    double own[MAX_BLOCKERS];
    survey_split(surveyor->survey, surveyor->within, form, own);
    BlockerSet with_own = 0, split = 0;
    for (size_t i = 0; i < surveyor->survey->blocker_count; i++) {
        with_own |= own[i] != 0 ? blocker_bit(i) : 0;
        if (own[i] > 0 && (surveyor->within[i] & with_own))
            split = surveyor->survey->readings[form].timed;
    }
    for (size_t i = 0; i < surveyor->survey->blocker_count; i++)
        if (surveyor->survey->readings[form].cycles[i] == 0 || is_slow(&surveyor->survey->blockers[i]))
            split &= ~blocker_bit(i);
    return split;
}

/* The sets that the nearest form of the same kind has uops on. Timing those at once spares the others. */
static BlockerSet guess_from_neighbour(const Surveyor *surveyor, size_t form) {
    const MixedCore *const core = surveyor->core;
    for (size_t step = 2; step < 2 * (size_t)NEIGHBOURS; step++) {
        const size_t other = step % 2 ? form + step / 2 : form - step / 2;
        if (other >= core->form_count || !surveyor->survey->readings[other].timed ||
            (core->forms[other].domains & ~core->forms[form].domains))
            continue;
        double own[MAX_BLOCKERS];
        survey_split(surveyor->survey, surveyor->within, other, own);
        BlockerSet guess = 0;
        for (size_t i = 0; i < surveyor->survey->blocker_count; i++) {
            const Blocker *const blocker = &surveyor->survey->blockers[i];
            if (own[i] > 0 && !is_slow(blocker) && !is_most_of_another(surveyor->survey, blocker) &&
                most_work(&core->forms[form], blocker) >= 1)
                guess |= blocker_bit(i);
        }
        return guess;
    }
    return 0;
}

static void add_mix(Surveyor *surveyor, Mix mix) {
    surveyor->is_out_of_memory |= !ARRAY_PUSH(&surveyor->mixes, mix);
}

static bool time_mixes(Surveyor *surveyor, Error *error) {
    if (surveyor->is_out_of_memory)
        return FAIL_MEMORY(error);
    return surveyor->core->time(surveyor->core->context, surveyor->mixes.items, surveyor->mixes.count, error);
}

/* The blocker must take longer than the form does alone, but each further cycle adds noise. Every pattern
 * gives an upper limit, and what a scheduler loses depends on the pattern. So a second look tries two others.
 */
static void ask(Surveyor *surveyor, size_t form, BlockerSet blockers) {
    const FormTraits *const traits = &surveyor->core->forms[form];
    const double period = fmax(fmax(LEAST_PERIOD, traits->spacing + 1), 1.5 * traits->rthroughput + 2);
    const bool may_block = surveyor->survey->readings[form].candidacy == CANDIDATE_FIT;
    const double periods[] = {period, period - 1, fmax(traits->spacing, traits->rthroughput)};
    for (size_t i = 0; i < surveyor->survey->blocker_count; i++) {
        const Blocker *const blocker = &surveyor->survey->blockers[i];
        const bool is_second = surveyor->survey->readings[form].unclear & blocker_bit(i);
        for (size_t k = is_second; (blockers & blocker_bit(i)) && k < (is_second ? COUNT_OF(periods) : 1);
             k++)
            add_mix(surveyor, (Mix){{blocker->form, form},
                                    {(size_t)ceil(periods[k] / blocker->cycles) * blocker->port_count, 1},
                                    .is_careful = is_second && (periods[k] > LEAST_PERIOD || may_block)});
    }
}

static double added_work(const Blocker *blocker, const Mix *mix) {
    return (mix->cycles / blocker->alone - (double)mix->counts[0]) * blocker->cycles;
}

/* Gives the number of mixes that it has used. */
static size_t take_reading(Surveyor *surveyor, const Mix *mix) {
    size_t index = 0;
    while (surveyor->survey->blockers[index].form != mix->forms[0])
        index++;
    const Blocker *const blocker = &surveyor->survey->blockers[index];
    const FormTraits *const traits = &surveyor->core->forms[mix->forms[1]];
    FormReadings *const readings = &surveyor->survey->readings[mix->forms[1]];
    const bool is_second = readings->unclear & blocker_bit(index);
    const double work = fmin(added_work(blocker, mix), added_work(blocker, mix + is_second));
    const double most = most_work(traits, blocker);
    const bool is_clear =
        is_slow(blocker) ? fabs(work) < WHOLE * most || is_near(work, traits->rthroughput)
                         : fabs(work - round(work) - WHOLE / 2) <= 1.5 * WHOLE && work < most + 2 * WHOLE &&
                               !(work > WHOLE && is_most_of_another(surveyor->survey, blocker));
    if (!is_second && !is_clear) {
        readings->unclear |= blocker_bit(index);
        return 1;
    }
    const double shortfall = fmin(WHOLE + NOISE * (double)mix->counts[0], 0.5);
    const double limit = readings->timed & blocker_bit(index) ? (double)readings->cycles[index] : most;
    readings->unclear &= ~blocker_bit(index);
    if (!(work < most + 1) && may_cause_transition(traits, &surveyor->core->forms[blocker->form])) {
        readings->unmixable |= blocker_bit(index);
        return is_second ? 2 : 1;
    }
    readings->timed |= blocker_bit(index);
    /* A form that makes the blocker faster, or slows it by more than its own time, has changed the core. */
    readings->is_in_doubt |= !is_slow(blocker) && !(work > -0.5 && work < most + 1);
    if (is_slow(blocker))
        readings->cycles[index] = work >= EXPLAINED * traits->rthroughput ? (float)traits->rthroughput : 0;
    else
        readings->cycles[index] = work > 0 ? (float)floor(fmin(work + shortfall, limit)) : 0;
    return is_second ? 2 : 1;
}

static bool take_readings(Surveyor *surveyor, Error *error) {
    const Mixes *const mixes = &surveyor->mixes;
    if (!time_mixes(surveyor, error))
        return false;
    for (size_t i = 0; i < mixes->count;)
        i += take_reading(surveyor, &mixes->items[i]);
    return true;
}

/* Times the forms until no question is open. */
static bool read_forms(Surveyor *surveyor, const QueuedForm *queue, size_t count, Error *error) {
    for (;;) {
        surveyor->mixes.count = 0;
        for (const QueuedForm *queued = queue; queued < queue + count; queued++) {
            FormReadings *const readings = &surveyor->survey->readings[queued->form];
            BlockerSet wanted =
                readings->unclear ? readings->unclear : open_questions(surveyor, queued->form);
            if (wanted && !readings->timed && !readings->unclear)
                wanted |= guess_from_neighbour(surveyor, queued->form) & ~readings->unmixable;
            if (!wanted)
                wanted = readings->unclear = split_sets(surveyor, queued->form) & ~readings->confirmed;
            readings->confirmed |= readings->unclear;
            ask(surveyor, queued->form, readings->is_in_doubt ? 0 : wanted);
        }
        if (!surveyor->mixes.count && !surveyor->is_out_of_memory)
            return true;
        if (!take_readings(surveyor, error))
            return false;
    }
}

/* Against every blocker, whatever is known already: one wrong reading of a blocker would misplace its set. */
static bool read_thoroughly(Surveyor *surveyor, size_t form, Error *error) {
    FormReadings *const readings = &surveyor->survey->readings[form];
    for (size_t i = 0; i < surveyor->survey->blocker_count; i++)
        if (most_work(&surveyor->core->forms[form], &surveyor->survey->blockers[i]) >= 1)
            readings->unclear |= blocker_bit(i);
    return read_forms(surveyor, &(QueuedForm){.form = form}, 1, error);
}

static double uops_of(const Surveyor *surveyor, size_t form) {
    double own[MAX_BLOCKERS], sum = 0;
    survey_split(surveyor->survey, surveyor->within, form, own);
    for (size_t i = 0; i < surveyor->survey->blocker_count; i++)
        sum += fmax(own[i], 0);
    return sum;
}

static bool is_candidate(const Surveyor *surveyor, const QueuedForm *queued) {
    const FormTraits *const traits = &surveyor->core->forms[queued->form];
    const FormReadings *const readings = &surveyor->survey->readings[queued->form];
    const bool has_level = queued->level ? is_near(traits->rthroughput * (double)queued->level, 1) &&
                                               (double)queued->level < surveyor->core->width * (1 - NEAR)
                                         : uops_of(surveyor, queued->form) <= (double)MAX_SLOW_UOPS;
    return has_level && traits->may_block && !traits->may_need_no_port && !readings->is_in_doubt &&
           readings->candidacy != CANDIDATE_UNFIT && !is_explained(surveyor, queued->form);
}

/* A blocker must keep its speed in a mix. One that a filler slows is held by the front end, and every form
 * would seem to use its ports. */
static bool try_candidates(Surveyor *surveyor, const QueuedForm *queue, size_t count, Error *error) {
    const bool has_filler = surveyor->filler != NO_FORM;
    surveyor->mixes.count = 0;
    for (size_t i = 0; i < count && surveyor->mixes.count < 2 * (size_t)CANDIDATES_AT_ONCE; i++) {
        const size_t form = queue[i].form, instances = queue[i].level ? 2 * queue[i].level : 1;
        if (!is_candidate(surveyor, &queue[i]) || surveyor->survey->readings[form].candidacy == CANDIDATE_FIT)
            continue;
        add_mix(surveyor, (Mix){{form, form}, {instances, 0}, .is_careful = true});
        add_mix(
            surveyor,
            (Mix){{form, has_filler ? surveyor->filler : form}, {instances, has_filler}, .is_careful = true});
    }
    if (!time_mixes(surveyor, error))
        return false;
    for (size_t i = 0; i < surveyor->mixes.count; i += 2) {
        const Mix *const alone = &surveyor->mixes.items[i], *const filled = alone + 1;
        FormReadings *const readings = &surveyor->survey->readings[alone->forms[0]];
        readings->alone = alone->cycles / (double)alone->counts[0];
        const bool is_fit =
            is_near(readings->alone, surveyor->core->forms[alone->forms[0]].rthroughput) &&
            filled->cycles - alone->cycles < fmax(0.4 / surveyor->core->width, 0.02 * alone->cycles);
        readings->candidacy = is_fit ? CANDIDATE_FIT : CANDIDATE_UNFIT;
    }
    return true;
}

/* The fewer other uops the better, since each would be taken for part of the new set. A slow unit would be
 * found twice if its blocker could not be mixed with some of its forms. */
static bool is_better_blocker(const Surveyor *surveyor, const QueuedForm *one, const QueuedForm *other) {
    const bool mixes = surveyor->core->forms[one->form].upper_halves == UPPER_HALVES_ANY;
    const bool other_mixes = surveyor->core->forms[other->form].upper_halves == UPPER_HALVES_ANY;
    if (!one->level && mixes != other_mixes)
        return mixes;
    return uops_of(surveyor, one->form) < uops_of(surveyor, other->form);
}

static const QueuedForm *best_candidate(const Surveyor *surveyor, const QueuedForm *queue, size_t count) {
    const QueuedForm *best = NULL;
    for (const QueuedForm *queued = queue; queued < queue + count; queued++)
        if (is_candidate(surveyor, queued) && (!best || is_better_blocker(surveyor, queued, best)))
            best = queued;
    return best;
}

static void add_blocker(Surveyor *surveyor, const QueuedForm *queued) {
    PortSurvey *const survey = surveyor->survey;
    const FormTraits *const traits = &surveyor->core->forms[queued->form];
    FormReadings *const readings = &survey->readings[queued->form];
    const size_t index = survey->blocker_count++;
    Blocker *const added = &survey->blockers[index];
    *added = (Blocker){
        .form = queued->form,
        .port_count = queued->level ? queued->level : 1,
        .cycles = queued->level ? 1 : traits->rthroughput,
        .alone = queued->level ? fmin(readings->alone, (1 + LOOP_OVERHEAD) / (double)queued->level)
                               : readings->alone,
        .domains = traits->domains & DOMAIN_MEMORY ? traits->domains & (DOMAIN_MEMORY | DOMAIN_STORE)
                                                   : traits->domains};
    for (size_t i = 0; i < index; i++)
        added->within |= readings->cycles[i] > 0 ? blocker_bit(i) : 0;
    /* Where vector ports lie within the general ones, vector forms must be timed against those too. */
    for (size_t i = 0; i < index; i++)
        if ((added->within & blocker_bit(i)) && traits->domains == DOMAIN_VECTOR)
            survey->blockers[i].domains |= DOMAIN_VECTOR;
    surveyor->within[index] = is_slow(added) ? 0 : added->within;
    readings->cycles[index] = (float)added->cycles;
    readings->timed |= blocker_bit(index);
    readings->confirmed = ~(BlockerSet)0;
}

/* A limit that holds one form alone may be no port, and says no more than that form's throughput. */
static void drop_if_lonely(Surveyor *surveyor, const QueuedForm *queue, size_t count) {
    PortSurvey *const survey = surveyor->survey;
    const size_t last = survey->blocker_count - 1;
    const size_t form = survey->blockers[last].form;
    for (size_t i = 0; i < count; i++)
        if (queue[i].form != form && survey->readings[queue[i].form].cycles[last] > 0)
            return;
    for (size_t i = 0; i < count; i++) {
        survey->readings[queue[i].form].timed &= ~blocker_bit(last);
        survey->readings[queue[i].form].unclear &= ~blocker_bit(last);
        survey->readings[queue[i].form].confirmed &= ~blocker_bit(last);
        survey->readings[queue[i].form].unmixable &= ~blocker_bit(last);
    }
    survey->readings[form].cycles[last] = 0;
    survey->readings[form].candidacy = CANDIDATE_UNFIT;
    survey->blocker_count--;
    surveyor->dropped++;
}

/* Reads forms of one level, and makes blockers of them until each is explained or unfit. */
static bool settle(Surveyor *surveyor, const QueuedForm *queue, size_t count, Error *error) {
    bool ok = read_forms(surveyor, queue, count, error);
    while (ok && surveyor->survey->blocker_count < MAX_BLOCKERS && surveyor->dropped < MAX_DROPPED) {
        const QueuedForm *const best = best_candidate(surveyor, queue, count);
        if (!best)
            break;
        if (surveyor->survey->readings[best->form].candidacy == CANDIDATE_UNTRIED) {
            ok = try_candidates(surveyor, best, count - (size_t)(best - queue), error);
            continue;
        }
        ok = read_thoroughly(surveyor, best->form, error);
        if (!ok || !is_candidate(surveyor, best))
            continue;
        add_blocker(surveyor, best);
        ok = read_forms(surveyor, queue, count, error);
        drop_if_lonely(surveyor, queue, count);
    }
    return ok;
}

static int compare_queued(const void *left, const void *right) {
    const QueuedForm *const a = left, *const b = right;
    if (a->level != b->level)
        return a->level > b->level ? -1 : 1;
    if (a->complexity != b->complexity)
        return a->complexity < b->complexity ? -1 : 1;
    if (!a->level && a->rthroughput != b->rthroughput)
        return a->rthroughput < b->rthroughput ? -1 : 1;
    return a->form < b->form ? -1 : 1;
}

/* The slowest of the forms that need no port is the surest to take a whole issue slot. */
static size_t find_filler(const MixedCore *core) {
    size_t best = NO_FORM;
    for (size_t i = 0; i < core->form_count; i++) {
        const FormTraits *const form = &core->forms[i];
        if (form->may_need_no_port && form->rthroughput * core->width < 1 + NEAR &&
            (best == NO_FORM || form->rthroughput > core->forms[best].rthroughput * (1 + NEAR)))
            best = i;
    }
    return best;
}

/* Uops on a set that is most of another, beside uops that may take any port of that other, are strays. */
static void return_strays(const Surveyor *surveyor, size_t form) {
    const PortSurvey *const survey = surveyor->survey;
    double own[MAX_BLOCKERS];
    survey_split(survey, surveyor->within, form, own);
    for (size_t inner = 0; inner < survey->blocker_count; inner++)
        for (size_t outer = 0; own[inner] > 0 && outer < inner; outer++)
            if (own[outer] > 0 && is_most_of(survey, &survey->blockers[inner], outer)) {
                survey->readings[form].cycles[inner] -= (float)own[inner];
                own[inner] = 0;
            }
}

/* Chunks grow, so that few forms are timed before the level's blockers are known. A slow unit may serve forms
 * of any complexity, so those are one chunk. */
static bool settle_levels(Surveyor *surveyor, const QueuedForm *queue, size_t count, Error *error) {
    size_t chunk = FIRST_CHUNK;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && queue[end].level == queue[first].level &&
               (end - first < chunk || !queue[end].level))
            end++;
        if (!settle(surveyor, queue + first, end - first, error))
            return false;
        chunk = end < count && queue[end].level == queue[first].level ? chunk * CHUNK_GROWTH : FIRST_CHUNK;
    }
    return read_forms(surveyor, queue, count, error);
}

bool survey_run(const MixedCore *core, PortSurvey *survey, Error *error) {
    Surveyor surveyor = {core, survey, .filler = find_filler(core)};
    QueuedForm *const queue = calloc(core->form_count + 1, sizeof *queue);
    survey->readings = calloc(core->form_count + 1, sizeof *survey->readings);
    size_t count = 0;
    for (size_t i = 0; queue && survey->readings && i < core->form_count; i++) {
        const double cycles = core->forms[i].rthroughput;
        survey->readings[i].is_in_doubt = !(cycles > 0 && cycles <= SLOWEST);
        if (!survey->readings[i].is_in_doubt)
            queue[count++] = (QueuedForm){i, cycles >= SLOW ? 0 : (size_t)fmax((1 + NEAR) / cycles, 1),
                                          cycles, core->forms[i].complexity};
    }
    if (count)
        qsort(queue, count, sizeof *queue, compare_queued);
    const bool ok =
        queue && survey->readings ? settle_levels(&surveyor, queue, count, error) : FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < count; i++)
        return_strays(&surveyor, queue[i].form);
    ARRAY_RELEASE(&surveyor.mixes);
    free(queue);
    return ok;
}

void survey_release(PortSurvey *survey) {
    free(survey->readings);
    *survey = (PortSurvey){0};
}
