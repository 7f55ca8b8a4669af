/* Importing, for the commands that do it. */
#ifndef PERFDB_CLI_IMPORT_H
#define PERFDB_CLI_IMPORT_H

#include "cli/command.h"

/* Everything is borrowed. */
typedef struct {
    const char *path;
    const char *core; /* for a file that names none; may be NULL */
} FileToImport;

typedef struct {
    const char *credit;
    const char *license;
    bool only_check;
    bool lists_gaps; /* the rows that were skipped, unmatched or suspect */
    bool lists_all;
} ImportSettings;

/* Imports all of the files into call->database, or none, and prints the summary in call->format. */
bool import_files(Invocation *call, const FileToImport *files, size_t count, const ImportSettings *settings,
                  Error *error);

#endif
