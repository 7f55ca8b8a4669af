/* The encodings that x86's enumeration tries. See Recipe for the functions. */
#ifndef PERFDB_INGEST_ENUMERATE_X86_BYTES_H
#define PERFDB_INGEST_ENUMERATE_X86_BYTES_H

#include "ingest/enumerate/recipe.h"

bool x86_add_seeds(size_t decoder, Encodings *seeds);
bool x86_add_neighbours(const Sample *sample, const Instruction *line, Encodings *neighbours);

#endif
