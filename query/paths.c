#include "query/paths.h"

#include "base/json_read.h"

#include <math.h>
#include <stdio.h>

static void read_end(const cJSON *end, char text[END_SIZE]) {
    if (cJSON_IsNumber(end))
        snprintf(text, END_SIZE, "%d", end->valueint);
    else
        snprintf(text, END_SIZE, "%s", cJSON_IsString(end) ? end->valuestring : "");
}

bool paths_read(const char *json, Paths *paths) {
    cJSON *const list = json_read(json);
    const bool is_list = list && cJSON_IsArray(list);
    paths->count = 0;
    for (const cJSON *entry = is_list ? list->child : NULL; entry && paths->count < MAX_LATENCY_PATHS;
         entry = entry->next) {
        Path *const path = &paths->items[paths->count];
        read_end(cJSON_GetObjectItemCaseSensitive(entry, "from"), path->from);
        read_end(cJSON_GetObjectItemCaseSensitive(entry, "to"), path->to);
        path->min = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(entry, "min"));
        path->max = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(entry, "max"));
        paths->count += isnan(path->max) ? 0 : 1;
    }
    cJSON_Delete(list);
    return is_list;
}
