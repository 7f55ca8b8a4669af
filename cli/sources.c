#include "cli/command.h"
#include "query/inventory.h"

static bool run(Invocation *call, Error *error) {
    bool shows_credit = false;
    const Option options[] = {
        {"credit", NULL, "also show each one's method, credit, citation and checksum",
         .is_set = &shows_credit},
    };
    Reader reader = {0};
    const bool succeeded = options_parse(call, options, COUNT_OF(options), error) &&
                           reader_open(&reader, call->database, error) &&
                           inventory_print_sources(&reader, shows_credit, stdout, call->format, error);
    reader_close(&reader);
    return succeeded;
}

const Command sources_command = {
    .name = "sources",
    .usage = "[--credit]",
    .summary = "List where the figures come from, the most trusted first",
    .uses = USES_DATABASE | USES_FORMAT,
    .run = run,
};
