#include "release/fetch.h"

#include "base/file.h"
#include "base/sha256.h"
#include "release/compress.h"
#include "release/names.h"

#include <string.h>
#include <strings.h>

enum { CHECKSUM_DIGITS = 64, CHECKSUMS_LIMIT = 1024 * 1024 };

/* A URL in the pieces that name its neighbours. */
typedef struct {
    Span folder; /* ends in a slash */
    Span file;
    const char *query; /* from the '?' on, or "" */
} Address;

static Address split_address(const char *url, Arena *arena) {
    const Span path = {url, strcspn(url, "?#")};
    const size_t host = span_find(path, "://") + strlen("://");
    size_t cut = path.size;
    while (cut > host && url[cut - 1] != '/')
        cut--;
    Address address = {span_before(path, cut), span_from(path, cut), url + path.size};
    if (cut <= host)
        address =
            (Address){span_of(arena_format(arena, "%.*s/", SPAN_ARGS(path))), span_of(""), address.query};
    if (address.file.size == 0)
        address.file = span_of(RELEASE_COMPRESSED);
    return address;
}

static const char *neighbour(const Address *address, Span file, const char *suffix, Arena *arena) {
    return arena_format(arena, "%.*s%.*s%s%s", SPAN_ARGS(address->folder), SPAN_ARGS(file), suffix,
                        address->query);
}

static bool is_checksum(Span text) {
    return text.size == CHECKSUM_DIGITS && strspn(text.data, "0123456789abcdefABCDEF") >= CHECKSUM_DIGITS;
}

/* Reads the lines that sha256sum writes. A line without a name is for any file. */
static const char *find_checksum(Span list, Span file, Arena *arena) {
    span_consume(&list, "\xef\xbb\xbf");
    for (Span line, sum; span_next_line(&list, &line);) {
        if (!span_next_word(&line, &sum) || !is_checksum(sum))
            continue;
        Span name = span_trim(line);
        span_consume(&name, "*");
        span_consume(&name, "./");
        if (name.size == 0 || span_equal(name, file))
            return arena_copy(arena, sum);
    }
    return NULL;
}

static bool fetch_checksum(const Address *address, const DownloadSettings *settings, Arena *arena,
                           const char **sha256, Error *error) {
    const char *const urls[] = {neighbour(address, span_of(RELEASE_CHECKSUMS), "", arena),
                                neighbour(address, address->file, ".sha256", arena)};
    DownloadSettings small = *settings;
    small.limit = CHECKSUMS_LIMIT;
    Download list = {0};
    bool reached = arena_check(arena, error);
    for (size_t i = 0; reached && !*sha256 && i < COUNT_OF(urls); i++) {
        if (download_url(urls[i], &small, &list, error))
            *sha256 = find_checksum(buffer_span(&list.contents), address->file, arena);
        else
            reached = list.is_missing;
    }
    buffer_release(&list.contents);
    return reached && (*sha256 || FAIL(error, ERROR_ENVIRONMENT,
                                       "no checksum of %.*s is published beside it, in " RELEASE_CHECKSUMS
                                       " or %.*s.sha256. Give one with --sha256",
                                       SPAN_ARGS(address->file), SPAN_ARGS(address->file)));
}

static bool refuse_web_page(Span bytes, const char *name, Error *error) {
    return !span_starts(span_trim(bytes), "<") ||
           FAIL(
               error, ERROR_ENVIRONMENT,
               "%s is an HTML page, not a database. Check the address, and whether the network wants a login",
               name);
}

static bool verify(Span bytes, const char *name, const char *expected, Error *error) {
    const Sha256 actual = sha256_of(bytes);
    return strcasecmp(actual.hex, expected) == 0 ||
           FAIL(error, ERROR_ENVIRONMENT,
                "%s fails its checksum: the SHA-256 of its %zu bytes is %s, not %s. Nothing was changed; try "
                "again",
                name, bytes.size, actual.hex, expected);
}

bool fetch_release(const char *url, const char *sha256, const DownloadSettings *settings, Buffer *database,
                   Error *error) {
    if (sha256 && !is_checksum(span_of(sha256)))
        return FAIL(error, ERROR_INPUT, "--sha256 takes %d hexadecimal digits, not '%s'", CHECKSUM_DIGITS,
                    sha256);
    Arena arena = {0};
    const Address address = split_address(url, &arena);
    url = neighbour(&address, address.file, "", &arena);
    const char *const name = url_for_display(url, &arena);
    Download file = {0};
    bool fetched = arena_check(&arena, error) && download_url(url, settings, &file, error);
    const Span bytes = buffer_span(&file.contents);
    fetched = fetched && refuse_web_page(bytes, name, error) &&
              (sha256 || fetch_checksum(&address, settings, &arena, &sha256, error)) &&
              verify(bytes, name, sha256, error);
    if (fetched && compress_is_zstd(bytes))
        fetched = compress_unpack(bytes, name, settings->limit, database, error);
    else if (fetched)
        buffer_add(database, bytes);
    buffer_release(&file.contents);
    arena_release(&arena);
    return fetched && buffer_check(database, error);
}

static bool is_at_hand(const char *path, const char *sha256, size_t limit) {
    Buffer contents = {0};
    Error ignored;
    const bool is_whole =
        file_read(path, limit, &contents, &ignored) && verify(buffer_span(&contents), path, sha256, &ignored);
    buffer_release(&contents);
    return is_whole;
}

static bool fetch_file(const char *url, const char *sha256, const char *path,
                       const DownloadSettings *settings, Arena *arena, Error *error) {
    Download file = {0};
    const bool fetched = download_url(url, settings, &file, error) &&
                         verify(buffer_span(&file.contents), url_for_display(url, arena), sha256, error) &&
                         file_make_parents(path, error) &&
                         file_replace(path, buffer_span(&file.contents), false, error);
    buffer_release(&file.contents);
    return fetched;
}

bool fetch_set(const PublishedSet *set, SetPlaces places, const DownloadSettings *settings, Arena *arena,
               FetchedFiles *files, Error *error) {
    const size_t earlier = files->count;
    PublishedFile file;
    for (size_t i = 0; manifest_file_at(i, &file); i++) {
        if (!span_equal(file.set, set->name))
            continue;
        const char *const path = arena_format(arena, "%s/%.*s", places.folder, SPAN_ARGS(file.local_path));
        const char *const sha256 = arena_copy(arena, file.sha256);
        const char *const url =
            places.mirror
                ? arena_format(arena, "%s%s%.*s", places.mirror,
                               span_ends(span_of(places.mirror), "/") ? "" : "/", SPAN_ARGS(file.local_path))
                : arena_format(arena, "%.*s%.*s", SPAN_ARGS(set->url), SPAN_ARGS(file.remote_path));
        if (!arena_check(arena, error) || !(is_at_hand(path, sha256, settings->limit) ||
                                            fetch_file(url, sha256, path, settings, arena, error)))
            return false;
        if (!ARRAY_PUSH(files, (FetchedFile){path, arena_copy(arena, file.core)}))
            return FAIL_MEMORY(error);
    }
    return files->count > earlier ||
           FAIL(error, ERROR_INPUT,
                "%.*s has too many files to fetch. Clone %.*s and run `perfdb import` on the folder",
                SPAN_ARGS(set->name), SPAN_ARGS(set->citation));
}
