/* The suites on the command line: their options, and which of them can run here. */
#ifndef PERFDB_CLI_SUITES_H
#define PERFDB_CLI_SUITES_H

#include "cli/command.h"
#include "measure/suite.h"

typedef ARRAY(Option) OptionList;

/* Appends one Option for each name that suites use, and gives as many arguments, in the arena, whose `text`
 * the parser fills. NULL when memory ran out. */
SuiteArgument *suites_add_options(OptionList *options, Arena *arena, size_t *count);

/* Moves the arguments that were given to the front, and counts them. */
size_t suites_given_arguments(SuiteArgument *arguments, size_t count);

/* Prints the machine's cores, and each suite with what it found or why it cannot run. */
bool suites_print(ReportFormat format, const SuiteArgument *arguments, size_t count, Error *error);

#endif
