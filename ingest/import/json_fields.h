/* Strict reading of a JSON document, with the place of each fault. */
#ifndef PERFDB_INGEST_IMPORT_JSON_FIELDS_H
#define PERFDB_INGEST_IMPORT_JSON_FIELDS_H

#include "base/arena.h"

#include <cjson/cJSON.h>

/* `text` must be followed by a NUL. NULL unless all of it is one JSON value within the limits.
 * The caller calls cJSON_Delete. */
cJSON *json_parse(Span text, Error *error);

/* `value` as compact, valid JSON in `arena`; NULL stays NULL. */
const char *json_keep(const cJSON *value, Arena *arena);

/* One object being read. After the first fault the readers give harmless values and leave the error alone,
 * so one look at `failed` at the end is enough. */
typedef struct {
    const cJSON *object;
    char place[64]; /* such as "kernels[3]"; "" at the top */
    Arena *arena;   /* for the texts that are read */
    Error *error;
    bool failed;
} JsonFields;

typedef enum { FIELD_REQUIRED, FIELD_NULLABLE } FieldPresence;

enum { JSON_TEXT_LIMIT = 4096 };

/* Fails unless `object` is an object in which no key repeats. */
JsonFields fields_open(const cJSON *object, Arena *arena, Error *error, const char *place_format, ...)
    PRINTF_LIKE(4);

/* Fails with "PLACE.KEY must be EXPECTED". */
void fields_expect(JsonFields *fields, bool holds, const char *key, const char *expected);

/* A nullable field may also be absent; both give NULL or NAN. Text is UTF-8 of at most JSON_TEXT_LIMIT bytes.
 */
const char *fields_text(JsonFields *fields, const char *key, FieldPresence presence);
/* Required, not empty, and with no control characters. */
const char *fields_name(JsonFields *fields, const char *key);
double fields_number(JsonFields *fields, const char *key, FieldPresence presence, double minimum,
                     double maximum);
/* `type` is cJSON_Array or cJSON_Object. */
const cJSON *fields_nested(JsonFields *fields, const char *key, FieldPresence presence, int type);

#endif
