#include "ingest/import/json_fields.h"

#include "base/json_read.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_KEYS = 1024, MAX_DEPTH = 16 };

static bool fail_at(Span text, size_t offset, const char *what, Error *error) {
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++)
        if (text.data[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    const size_t column = text_width(span_from(span_before(text, offset), line_start)) + 1;
    return FAIL(error, ERROR_INPUT, "line %zu, column %zu: %s", line, column, what);
}

/* cJSON takes any bytes in a string. */
static bool check_utf8(Span text, Error *error) {
    for (size_t at = 0, size; at < text.size; at += size)
        if ((size = text_character_size(span_from(text, at))) == 0)
            return fail_at(text, at, "this is not UTF-8; save the file as UTF-8", error);
    return true;
}

static bool is_within_limits(const cJSON *value, int depth, size_t *count) {
    bool fits = ++*count <= JSON_VALUE_LIMIT &&
                (depth < MAX_DEPTH || !(cJSON_IsArray(value) || cJSON_IsObject(value)));
    for (const cJSON *member = value->child; fits && member; member = member->next)
        fits = is_within_limits(member, depth + 1, count);
    return fits;
}

static bool fail_syntax(Span text, const char *stop, Error *error) {
    const Span rest = span_trim(span_of(stop));
    const char *what = "this is not valid JSON; mend it or copy the file again";
    if (span_starts(rest, "\\u"))
        what = "text cannot hold a NUL, or a \\u without four hexadecimal digits; mend or remove it";
    else if (*stop == '[' || *stop == '{')
        what = "this is not valid JSON, or is past the limit: values may be nested 16 deep";
    else if (!span_contains(rest, "\n") && !span_ends(rest, "}"))
        what = "the JSON is cut short; copy the file again";
    return fail_at(text, (size_t)(stop - text.data), what, error);
}

cJSON *json_parse(Span text, Error *error) {
    JsonStop stop = {0};
    size_t count = 0;
    cJSON *const document = json_read_to(text.data, &stop);
    if (stop.is_too_large || (document && !is_within_limits(document, 0, &count)))
        error_set(error, ERROR_INPUT,
                  "a result file may have 4000000 values, nested 16 deep, at most; check that it is the "
                  "right file");
    else if (document ? check_utf8(text, error)
                      : json_read_check(error) && fail_syntax(text, stop.place, error))
        return document;
    cJSON_Delete(document);
    return NULL;
}

void fields_expect(JsonFields *fields, bool holds, const char *key, const char *expected) {
    if (holds || fields->failed)
        return;
    fields->failed = true;
    if (!arena_check(fields->arena, fields->error))
        return;
    error_set(fields->error, ERROR_INPUT, "%s%s%.80s must be %s", fields->place,
              fields->place[0] && key[0] ? "." : "", key, expected);
}

JsonFields fields_open(const cJSON *object, Arena *arena, Error *error, const char *place_format, ...) {
    JsonFields fields = {.object = object, .arena = arena, .error = error};
    va_list arguments;
    va_start(arguments, place_format);
    vsnprintf(fields.place, sizeof fields.place, place_format, arguments);
    va_end(arguments);
    fields_expect(&fields, cJSON_IsObject(object), "", "an object");
    fields_expect(&fields, cJSON_GetArraySize(object) <= MAX_KEYS, "", "an object of at most 1024 keys");
    for (const cJSON *member = fields.failed ? NULL : object->child; member; member = member->next)
        fields_expect(&fields, cJSON_GetObjectItemCaseSensitive(object, member->string) == member,
                      member->string, "given only once");
    return fields;
}

/* NULL for a field that is null or absent, or that is not of `type`. */
static const cJSON *field(JsonFields *fields, const char *key, FieldPresence presence, int type,
                          const char *expected) {
    const cJSON *const value = fields->failed ? NULL : cJSON_GetObjectItemCaseSensitive(fields->object, key);
    if (value && value->type == type)
        return value;
    fields_expect(fields, value || presence == FIELD_NULLABLE, key, "given");
    fields_expect(fields, presence == FIELD_NULLABLE && (!value || cJSON_IsNull(value)), key, expected);
    return NULL;
}

const char *fields_text(JsonFields *fields, const char *key, FieldPresence presence) {
    const cJSON *const value = field(fields, key, presence, cJSON_String, "text");
    if (!value)
        return presence == FIELD_NULLABLE ? NULL : "";
    fields_expect(fields, strlen(value->valuestring) <= JSON_TEXT_LIMIT, key, "at most 4096 bytes long");
    return arena_copy_text(fields->arena, value->valuestring);
}

const char *fields_name(JsonFields *fields, const char *key) {
    const char *const name = fields_text(fields, key, FIELD_REQUIRED);
    bool plain = name[0] != '\0';
    for (const char *c = name; *c; c++)
        plain = plain && (unsigned char)*c >= ' ' && *c != 0x7f;
    fields_expect(fields, plain, key, "a name: not empty, and with no control characters");
    return name;
}

double fields_number(JsonFields *fields, const char *key, FieldPresence presence, double minimum,
                     double maximum) {
    const cJSON *const value = field(fields, key, presence, cJSON_Number, "a number");
    if (!value)
        return NAN;
    if (!(value->valuedouble >= minimum && value->valuedouble <= maximum))
        fields_expect(
            fields, false, key,
            arena_format(fields->arena, "from %g to %g, not %g", minimum, maximum, value->valuedouble));
    return value->valuedouble;
}

const cJSON *fields_nested(JsonFields *fields, const char *key, FieldPresence presence, int type) {
    return field(fields, key, presence, type, type == cJSON_Array ? "a list" : "an object");
}

const char *json_keep(const cJSON *value, Arena *arena) {
    if (!value)
        return NULL;
    Buffer json = {0};
    json_add_parsed(&json, value);
    return arena_take(arena, &json);
}
