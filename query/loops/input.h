/* A user's file as a listing that can be read more than once: assembly as it is, and a binary, C or assembly
 * with macros through the toolchain. Markers may stand anywhere and decide what is printed from the first
 * line on, so the input is looked through first; one from a pipe is kept meanwhile. */
#ifndef PERFDB_QUERY_LOOPS_INPUT_H
#define PERFDB_QUERY_LOOPS_INPUT_H

#include "analysis/annotator.h"
#include "toolchain/toolchain.h"

struct AssemblyFile {
    AssemblyText text;  /* for the annotator; it points back here */
    const char *recipe; /* the programs and flags that made the listing; NULL where it is the file itself */
    bool has_own_lines; /* the numbers of its lines are those of the user's file */

    const char *path; /* borrowed */
    bool is_kept;
    Buffer kept; /* all of a short input; a long one goes on to `spill` */
    bool has_spill;
    int spill; /* a descriptor */
    bool wants_names;
    bool may_have_macros;
    bool may_have_mangled;
    ListingOptions options;
    SymbolNames names;
    ToolJob job;
};

/* "-" is standard input. C is compiled for the first core of `options`. Without a toolchain no program is
 * run, and the file must be assembly. The caller calls assembly_file_close, whatever this returns. */
bool assembly_file_open(AssemblyFile *input, const char *path, const AnnotatorOptions *options,
                        const Toolchain *toolchain, Error *error);

void assembly_file_close(AssemblyFile *input);

#endif
