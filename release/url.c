#include "release/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

bool url_has_scheme(const char *text) {
    const size_t letters = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return letters > 0 && span_starts(span_of(text + letters), "://");
}

bool url_starts(const char *url, const char *prefix) {
    return strncasecmp(url, prefix, strlen(prefix)) == 0;
}

const char *url_for_display(const char *url, Arena *arena) {
    Span scheme;
    Span rest;
    if (!span_cut((Span){url, strcspn(url, "?#")}, "://", &scheme, &rest))
        return url;
    while (span_find(rest, "@") < span_find(rest, "/"))
        rest = span_from(rest, span_find(rest, "@") + 1);
    return arena_format(arena, "%.*s://%.*s", SPAN_ARGS(scheme), SPAN_ARGS(rest));
}

const char *url_escape_spaces(const char *url, Arena *arena) {
    char *const escaped = ARENA_NEW(arena, char, 3 * strlen(url) + 1);
    for (char *end = escaped; end && *url; url++) {
        if (*url == ' ')
            end = stpcpy(end, "%20");
        else
            *end++ = *url;
    }
    return escaped ? escaped : "";
}

const char *url_unescape(Span text, Arena *arena) {
    char *const plain = ARENA_NEW(arena, char, text.size + 1);
    for (char *end = plain; end && text.size > 0;) {
        const char *const at = text.data;
        const bool is_escape = text.size >= 3 && at[0] == '%' && isxdigit((unsigned char)at[1]) &&
                               isxdigit((unsigned char)at[2]);
        *end++ = (char)(is_escape ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : at[0]);
        text = span_from(text, is_escape ? 3 : 1);
    }
    return plain ? plain : "";
}

UrlParts url_split(const char *url, const char *usual_file, Arena *arena) {
    const Span path = {url, strcspn(url, "?#")};
    const size_t host = span_find(path, "://") + strlen("://");
    size_t cut = path.size;
    while (cut > host && url[cut - 1] != '/')
        cut--;
    UrlParts parts = {span_before(path, cut), span_from(path, cut), url + path.size};
    if (cut <= host)
        parts = (UrlParts){span_of(arena_format(arena, "%.*s/", SPAN_ARGS(path))), span_of(""), parts.query};
    if (parts.file.size == 0)
        parts.file = span_of(usual_file);
    return parts;
}

const char *url_neighbour(const UrlParts *parts, Span file, const char *suffix, Arena *arena) {
    return arena_format(arena, "%.*s%.*s%s%s", SPAN_ARGS(parts->folder), SPAN_ARGS(file), suffix,
                        parts->query);
}
