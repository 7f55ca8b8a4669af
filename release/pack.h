/* Writes the files of a release. Nothing in them depends on the time or the machine. */
#ifndef PERFDB_RELEASE_PACK_H
#define PERFDB_RELEASE_PACK_H

#include "store/reader.h"

bool pack_release(const Reader *reader, const char *folder, int zstd_level, Error *error);

#endif
