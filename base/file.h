/* Whole files, folders and the user's default locations. */
#ifndef PERFDB_BASE_FILE_H
#define PERFDB_BASE_FILE_H

#include "base/arena.h"
#include "base/buffer.h"

/* Appends the file to `contents`; "-" is standard input. More than `limit` bytes is bad input. */
bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);

/* The same for a user's text: UTF-16 with a byte order mark becomes UTF-8, and a UTF-8 mark is dropped.
 * A NUL byte is refused as a sign of a binary file. `contents` must be empty. */
bool file_read_text(const char *path, size_t limit, Buffer *contents, Error *error);
/* Its second half, for contents that file_read gave. */
bool file_decode_text(const char *path, Buffer *contents, Error *error);

/* Its steps, for a reader that streams. `name` is for messages. */
bool file_is_utf16(Span start);
bool file_convert_utf16(const char *name, Buffer *contents, Error *error);

/* False, with errno set, unless all was written. */
bool file_write_all(int descriptor, Span contents);

/* Opens `path` empty, creating it if need be, and locks it until the descriptor is closed. -1 with errno set
 * on failure; EWOULDBLOCK means that another writer has it. */
int file_claim(const char *path);

/* Writes beside `path` and renames, so that a reader sees the old file or the new one, never a part.
 * `durable` also waits for the disk. */
bool file_replace(const char *path, Span contents, bool durable, Error *error);

/* Creates the folders above `path`. */
bool file_make_parents(const char *path, Error *error);

/* $variable/perfdb, else $HOME/fallback/perfdb, in `arena`. NULL when neither is set. */
const char *file_user_folder(const char *variable, const char *fallback, Arena *arena);

#endif
