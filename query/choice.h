/* Turns what a user typed after --core and --source into the cores and sources of a database. */
#ifndef PERFDB_QUERY_CHOICE_H
#define PERFDB_QUERY_CHOICE_H

#include "store/reader.h"

/* Takes any spelling or alias of a core, and ISA/NAME. A name that several ISAs have (generic) is refused
 * unless the database holds just one. The error suggests near names, or says how to build the core. */
const StoredCore *choose_core(const Reader *reader, const char *name, Error *error);

/* Appends the cores of `names`, each once; a name that several ISAs have gives them all. With no names it
 * appends every core. The caller releases the list. */
bool choose_cores(const Reader *reader, const TextList *names, CoreList *cores, Error *error);

/* The error for a name that no core has, with the nearest names. Returns false. */
bool choose_fail_on_core(const Reader *reader, const char *text, Error *error);

/* Hides every source but those with this name, "NAME VERSION", source_id or kind (modeled, measured), in any
 * letter case. NULL hides none. */
bool choose_sources(Reader *reader, const char *name, Error *error);

#endif
