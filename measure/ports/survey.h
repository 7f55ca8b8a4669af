/* The first step of port inference: finds the blockers, and counts each form's uops on each one's ports.
 *
 * A blocker is a form that keeps a set of ports busy. One instance of another form among many of the blocker
 * adds time only for those of its uops that can go nowhere else. Forms are taken from the fastest to the
 * slowest, and the simplest one whose throughput no blocker explains becomes the next blocker. */
#ifndef PERFDB_MEASURE_PORTS_SURVEY_H
#define PERFDB_MEASURE_PORTS_SURVEY_H

#include "measure/ports/mix.h"

#include <stdint.h>

enum { MAX_BLOCKERS = 32 };

/* A bit for each blocker. */
typedef uint32_t BlockerSet;

static inline BlockerSet blocker_bit(size_t blocker) {
    return (BlockerSet)1 << blocker;
}

typedef struct {
    size_t form;
    size_t port_count;
    double cycles;     /* for which an instance holds one of them: 1, or more on a unit such as a divider */
    double alone;      /* its measured cycles for an instance */
    BlockerSet within; /* the earlier blockers on whose ports it has a uop too */
    unsigned domains;  /* of it and of the blockers within it */
} Blocker;

typedef enum { CANDIDATE_UNTRIED, CANDIDATE_FIT, CANDIDATE_UNFIT } Candidacy;

typedef struct {
    float cycles[MAX_BLOCKERS]; /* the work that only that blocker's ports can take */
    BlockerSet timed;           /* the others are 0 by deduction, or were not worth a timing */
    BlockerSet unclear;         /* timed, but not yet well enough */
    BlockerSet confirmed;       /* has had its second look */
    BlockerSet unmixable;       /* a transition hid the reading */
    bool is_in_doubt;           /* some timing failed */
    Candidacy candidacy;
    double alone;
} FormReadings;

/* Start from {0}; the holder calls survey_release. No blocker has more ports than an earlier one. */
typedef struct {
    Blocker blockers[MAX_BLOCKERS];
    size_t blocker_count;
    FormReadings *readings; /* for each form */
} PortSurvey;

bool survey_run(const MixedCore *core, PortSurvey *survey, Error *error);

/* Splits a form's readings into the work of each blocker's own: what is not on a set within it. `within` has
 * an entry for each blocker. Work that is negative shows readings that contradict those sets. */
void survey_split(const PortSurvey *survey, const BlockerSet *within, size_t form, double own[MAX_BLOCKERS]);

void survey_release(PortSurvey *survey);

#endif
