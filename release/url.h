/* URLs as text. Every result borrows from the URL or lives in `arena`. */
#ifndef PERFDB_RELEASE_URL_H
#define PERFDB_RELEASE_URL_H

#include "base/arena.h"

/* Whether the text begins with a scheme and "://". */
bool url_has_scheme(const char *text);

/* Letter case does not count. */
bool url_starts(const char *url, const char *prefix);

/* For messages: without the password and the query, which may be secrets. */
const char *url_for_display(const char *url, Arena *arena);

/* libcurl refuses a space, and "file://$PWD" may well have one. */
const char *url_escape_spaces(const char *url, Arena *arena);

/* Turns each %20 and the like back into its byte. */
const char *url_unescape(Span text, Arena *arena);

typedef struct {
    Span folder; /* ends in a slash */
    Span file;
    const char *query; /* from the '?' on, or "" */
} UrlParts;

/* `url` has a scheme. Where it names a folder, the file is `usual_file`. */
UrlParts url_split(const char *url, const char *usual_file, Arena *arena);

/* The URL of `file` and `suffix` in the same folder, with the same query. */
const char *url_neighbour(const UrlParts *parts, Span file, const char *suffix, Arena *arena);

#endif
