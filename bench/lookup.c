/* Times libperfdb: `bench_lookup DATABASE CORE < terms` prints the microseconds that a lookup takes, in the
 * first pass over the terms and in the fastest later one. */
#include "base/clock.h"
#include "base/file.h"
#include "include/perfdb.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PASSES = 6, INPUT_LIMIT = 64 * 1024 * 1024 };

/* `terms` holds NUL-ended lines. NAN when a lookup fails. */
static double time_pass(perfdb *db, const perfdb_core *core, Span terms) {
    double count = 0;
    const double start = clock_seconds();
    for (const char *term = terms.data; term < terms.data + terms.size; term += strlen(term) + 1) {
        const perfdb_row *rows = NULL;
        if (perfdb_lookup(db, core, term, &rows) != PERFDB_OK)
            return NAN;
        count++;
    }
    return (clock_seconds() - start) * 1e6 / count;
}

int main(int count, char **arguments) {
    Buffer terms = {0};
    Error error = {.message = "usage: bench_lookup DATABASE CORE < terms"};
    if (count != 3 || !file_read("-", INPUT_LIMIT, &terms, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return PERFDB_BAD_INPUT;
    }
    for (size_t i = 0; i < terms.size; i++) {
        if (terms.data[i] == '\n')
            terms.data[i] = '\0';
    }
    perfdb *db = NULL;
    const perfdb_core *core = NULL;
    const bool is_open =
        perfdb_open(arguments[1], &db) == PERFDB_OK && perfdb_find_core(db, arguments[2], &core) == PERFDB_OK;
    const double first = is_open ? time_pass(db, core, buffer_span(&terms)) : (double)NAN;
    double fastest = INFINITY;
    for (int pass = 1; pass < PASSES && !isnan(first); pass++)
        fastest = fmin(fastest, time_pass(db, core, buffer_span(&terms)));
    if (isnan(first))
        fprintf(stderr, "%s\n", perfdb_message(db));
    else
        printf("%.2f %.2f\n", first, fastest);
    perfdb_close(db);
    buffer_release(&terms);
    return isnan(first) ? PERFDB_BAD_INPUT : PERFDB_OK;
}
