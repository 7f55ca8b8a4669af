/* Puts a release in the place of the user's database. */
#ifndef PERFDB_RELEASE_INSTALL_H
#define PERFDB_RELEASE_INSTALL_H

#include "base/error.h"
#include "base/progress.h"
#include "base/span.h"

/* Checks `release`, adds what the user measured, imported or built into `path`, and replaces that file in one
 * step. After a failure the file is as it was. `name` is the release's, for messages. */
bool install_release(const char *path, Span release, const char *name, ProgressFunction progress,
                     size_t *sources_kept, Error *error);

#endif
