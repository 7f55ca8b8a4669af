/* Hands a command its terms one by one, from its arguments and from standard input. */
#ifndef PERFDB_CLI_TERMS_H
#define PERFDB_CLI_TERMS_H

#include "query/terms.h"

/* Answers the finder's last term, and adds the rows that it found to `row_count`. */
typedef bool (*TermHandler)(void *context, const char *term, size_t *row_count, Error *error);

/* No terms stand for "*". Each term without a row is explained on standard error, and the rest still run; the
 * end is then ERROR_NO_MATCH. `excuse` is said of a term that has forms but no rows. */
bool terms_run(const TextList *terms, TermFinder *finder, TermHandler handler, void *context,
               const char *excuse, Error *error);

#endif
