#include "base/json_read.h"

#include "base/json.h"

#include <errno.h>

static _Thread_local bool ran_out;

cJSON *json_read_to(const char *text, const char **stop) {
    errno = 0;
    cJSON *const value = text ? cJSON_ParseWithOpts(text, stop, true) : NULL;
    ran_out = ran_out || (!value && errno == ENOMEM);
    return value;
}

static void add_members(Buffer *json, const cJSON *value) {
    const bool is_object = cJSON_IsObject(value);
    buffer_add_char(json, is_object ? '{' : '[');
    for (const cJSON *member = value->child; member; member = member->next) {
        if (is_object)
            json_add_key(json, member->string);
        else if (member != value->child)
            buffer_add_char(json, ',');
        json_add_parsed(json, member);
    }
    buffer_add_char(json, is_object ? '}' : ']');
}

void json_add_parsed(Buffer *json, const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        add_members(json, value);
    else if (cJSON_IsNumber(value))
        json_add_number(json, value->valuedouble);
    else if (cJSON_IsBool(value))
        buffer_add_text(json, cJSON_IsTrue(value) ? "true" : "false");
    else
        json_add_text(json, cJSON_GetStringValue(value));
}

bool json_read_check(Error *error) {
    const bool had_memory = !ran_out;
    ran_out = false;
    return had_memory || FAIL_MEMORY(error);
}
