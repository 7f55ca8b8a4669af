#include "base/json_read.h"

#include <errno.h>

static _Thread_local bool ran_out;

cJSON *json_read_to(const char *text, const char **stop) {
    errno = 0;
    cJSON *const value = text ? cJSON_ParseWithOpts(text, stop, true) : NULL;
    ran_out = ran_out || (!value && errno == ENOMEM);
    return value;
}

bool json_read_check(Error *error) {
    const bool had_memory = !ran_out;
    ran_out = false;
    return had_memory || FAIL_MEMORY(error);
}
