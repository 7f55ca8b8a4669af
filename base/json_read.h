/* cJSON gives NULL for malformed text and for a lack of memory alike. These tell the two apart. */
#ifndef PERFDB_BASE_JSON_READ_H
#define PERFDB_BASE_JSON_READ_H

#include "base/buffer.h"

#include <cJSON.h>

/* The one value that is the whole of `text`, for cJSON_Delete. NULL for NULL and on any failure. `stop`,
 * which may be NULL, is set to where the reading ended. */
cJSON *json_read_to(const char *text, const char **stop);

static inline cJSON *json_read(const char *text) {
    return json_read_to(text, NULL);
}

/* Appends `value` as base/json.h would have written it. cJSON reads more than JSON allows, so its input
 * cannot be passed on, and its own printer may lose a number's last digit. */
void json_add_parsed(Buffer *json, const cJSON *value);

/* Fails if a json_read of this thread has run out of memory since the last check. Whoever takes NULL for an
 * absent value checks before showing or storing what came of it; a report does. */
bool json_read_check(Error *error);

#endif
