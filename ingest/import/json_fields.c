#include "ingest/import/json_fields.h"

#include "base/json_read.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_KEYS = 1024, MAX_DEPTH = 16, MAX_VALUES = 4000000 };

static bool is_utf8(Span text, size_t *valid_size) {
    size_t offset = 0;
    for (size_t size; offset < text.size && (size = text_character_size(span_from(text, offset)));)
        offset += size;
    *valid_size = offset;
    return offset == text.size;
}

static void fail_at(Span text, size_t offset, const char *what, Error *error) {
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++)
        if (text.data[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    const size_t column = text_width(span_from(span_before(text, offset), line_start)) + 1;
    error_set(error, ERROR_INPUT, "line %zu, column %zu: %s", line, column, what);
}

typedef struct {
    size_t excess;     /* the offset at which a limit is passed, or the size */
    size_t nul;        /* the offset of an escape at which cJSON would end the string; or 0 */
    bool is_cut_short; /* a string or a bracket is still open at the end */
} Outline;

/* cJSON takes a \u without four hexadecimal digits for a NUL too. */
static bool reads_as_nul(Span escape) {
    return span_consume(&escape, "\\u") &&
           (span_starts(escape, "0000") || strspn(escape.data, "0123456789abcdefABCDEF") < 4);
}

/* cJSON takes forty times the size of a small value, so they are counted before it sees them. */
static Outline outline_of(Span text) {
    long depth = 0;
    size_t values = 1;
    size_t nul = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (in_string && c == '\\') {
            nul = !nul && reads_as_nul(span_from(text, i)) ? i : nul;
            i++;
        } else if (c == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            values += c == '{' || c == '[' || c == ',';
        }
        if (depth > MAX_DEPTH || values > MAX_VALUES)
            return (Outline){i, nul, false};
    }
    return (Outline){text.size, nul, in_string || depth > 0};
}

cJSON *json_parse(Span text, Error *error) {
    size_t valid_size = 0;
    if (!is_utf8(text, &valid_size)) {
        fail_at(text, valid_size, "this is not UTF-8; save the file as UTF-8", error);
        return NULL;
    }
    const Outline outline = outline_of(text);
    if (outline.excess < text.size) {
        fail_at(
            text, outline.excess,
            "a result file may have 4000000 values, nested 16 deep, at most; check that it is the right file",
            error);
        return NULL;
    }
    if (outline.nul && !outline.is_cut_short) {
        fail_at(text, outline.nul,
                "text cannot hold a NUL, or a \\u without four hexadecimal digits; mend or remove it", error);
        return NULL;
    }
    const char *stop = text.data;
    cJSON *const document = json_read_to(text.data, &stop);
    if (document || !json_read_check(error))
        return document;
    const size_t offset = (size_t)(stop - text.data);
    const bool on_last_line = !span_contains(span_trim(span_from(text, offset)), "\n");
    fail_at(text, offset,
            on_last_line && outline.is_cut_short ? "the JSON is cut short; copy the file again"
                                                 : "this is not valid JSON; mend it or copy the file again",
            error);
    return NULL;
}

void fields_expect(JsonFields *fields, bool holds, const char *key, const char *expected) {
    if (holds || fields->failed)
        return;
    fields->failed = true;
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
