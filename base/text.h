/* Text for people: safe for a terminal, and near misses for names. */
#ifndef PERFDB_BASE_TEXT_H
#define PERFDB_BASE_TEXT_H

#include "base/array.h"
#include "base/buffer.h"

/* The length of the valid UTF-8 character at the front, or 0. */
size_t text_character_size(Span text);

/* Whether it is all printable ASCII other than `"` and `\`, so that no format has to escape it. */
bool text_is_plain(Span text);

/* Appends `text` with tabs as spaces, and other control characters and broken UTF-8 as \xNN. Gives
 * the width of what it appended. */
size_t text_add_printable(Buffer *buffer, Span text);

/* The number of characters, which is taken for the width on a terminal. */
size_t text_width(Span text);

/* Appends a figure as people read it: 4, 0.33, 12.5, 0.0625; "-" when it is unknown. */
void text_add_figure(Buffer *buffer, double value);

/* Appends up to five of `names` that are nearly `wanted`, nearest first, joined by commas. */
void text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names);

/* Whether `text` matches one of the space-separated patterns, in which `*` is any run, `?` any one
 * character and `[abc]` or `[a-c]` one of those. */
bool text_matches_any(Span patterns, Span text);
/* The same for one pattern, which may have spaces. */
bool text_matches(Span pattern, Span text);

#endif
