/* Reading JSON with cJSON. */
#ifndef PERFDB_BASE_JSON_READ_H
#define PERFDB_BASE_JSON_READ_H

#include "base/buffer.h"

#include <cjson/cJSON.h>

enum { JSON_VALUE_LIMIT = 4000000 };

/* Gives cJSON an allocator that notes a lack of memory and stops a parse far past JSON_VALUE_LIMIT. The
 * setting is the whole process's, so only a program calls this, at its start. */
void json_watch_memory(void);

typedef struct {
    const char *place; /* where the reading ended */
    bool is_too_large;
} JsonStop;

/* The one value that is the whole of `text`, for cJSON_Delete. NULL for NULL and on any failure. */
cJSON *json_read_to(const char *text, JsonStop *stop);

static inline cJSON *json_read(const char *text) {
    return json_read_to(text, &(JsonStop){0});
}

/* Appends `value` as base/json.h would have written it. cJSON reads more than JSON allows, so its input
 * cannot be passed on, and its own printer may lose a number's last digit. */
void json_add_parsed(Buffer *json, const cJSON *value);

/* Fails if a json_read of this thread has run out of memory since the last check. Whoever takes NULL for an
 * absent value checks before showing or storing what came of it; a report does. */
bool json_read_check(Error *error);

#endif
