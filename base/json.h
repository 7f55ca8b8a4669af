/* Writes JSON values into a Buffer. */
#ifndef PERFDB_BASE_JSON_H
#define PERFDB_BASE_JSON_H

#include "base/buffer.h"

/* A quoted string, or null for NULL. Broken UTF-8 becomes U+FFFD. */
void json_add_text(Buffer *json, const char *text);
/* The shortest text that reads back as `value`, or null when it is not finite. */
void json_add_number(Buffer *json, double value);
/* `"key":`, after a comma unless it opens the object. */
void json_add_key(Buffer *json, const char *key);

#endif
