/* An assembly file that can be read more than once. Markers may stand anywhere and decide what is printed
 * from the first line on, so the input is looked through first; one from a pipe is kept meanwhile. */
#ifndef PERFDB_QUERY_LOOPS_INPUT_H
#define PERFDB_QUERY_LOOPS_INPUT_H

#include "isa/listing.h"

typedef struct {
    const char *path; /* borrowed */
    const char *name;
    bool may_have_markers;
    bool is_kept;
    Buffer kept; /* all of a short input; a long one goes on to `spill` */
    bool has_spill;
    int spill; /* a descriptor */
} AssemblyInput;

/* "-" is standard input. The caller calls assembly_input_close, whatever this returns. */
bool assembly_input_open(AssemblyInput *input, const char *path, Error *error);

/* Starts at the first line. The caller calls listing_close before the next call. */
Listing *assembly_input_read(AssemblyInput *input, Isa isa, Error *error);

void assembly_input_close(AssemblyInput *input);

#endif
