/* Names and ranks the sources of an import. */
#include "ingest/import/steps.h"

#include "base/hash.h"
#include "base/json.h"
#include "ingest/manifest.h"

#include <errno.h>
#include <string.h>

/* A user's own measurements come before the published sets, which follow in the manifest's order. A copy of
 * a modeled row comes after the rows that were built here. */
enum {
    RANK_OWN_FILE = RANK_IMPORTED,
    RANK_FIRST_SET = RANK_IMPORTED + 10,
    RANK_COPIED_MODEL = RANK_MODELED + 1
};
enum { SHORT_COMMIT = 12, MAX_SOURCES = 1000 };

static bool add_set_terms(Import *import, Source *source, PublishedSet *set) {
    source->rank = source->kind == KIND_MODELED ? RANK_COPIED_MODEL : RANK_OWN_FILE;
    if (source->kind == KIND_MODELED || !manifest_find_set(span_of(source->name), set))
        return false;
    source->rank = RANK_FIRST_SET + (int)set->place;
    source->license = arena_copy(&import->arena, set->license);
    source->credit = arena_copy(&import->arena, set->credit);
    source->citation = arena_copy(&import->arena, set->citation);
    return true;
}

bool import_add_copied_source(Import *import, const Source *original, ImportRow *row, Error *error) {
    row->source = import->sources.count;
    if (map_find(&import->source_index, span_of(original->id), &row->source)) {
        const Source *const known = &import->sources.items[row->source];
        return (known->kind == original->kind && text_equal(known->name, original->name) &&
                text_equal(known->version, original->version)) ||
               FAIL_AT(import, row->line, error,
                       "an earlier row gives the source_id '%.60s' another kind, source or version. "
                       "For a figure of your own, empty those four cells",
                       known->id);
    }
    if (row->source > MAX_SOURCES)
        return FAIL(error, ERROR_INPUT, "%s names more than %d sources. Split it", import->path, MAX_SOURCES);
    const Source source = {.id = arena_copy_text(&import->arena, original->id),
                           .name = arena_copy_text(&import->arena, original->name),
                           .version = arena_copy_text(&import->arena, original->version),
                           .kind = original->kind};
    return (ARRAY_PUSH(&import->sources, source) &&
            map_add(&import->source_index, span_of(original->id), row->source)) ||
           FAIL_MEMORY(error);
}

static const char *last_component(const char *path) {
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *write_details(Import *import, const char *file, const char *core) {
    Buffer json = {0};
    buffer_add_char(&json, '{');
    json_add_key(&json, "format");
    json_add_text(&json, import->format);
    json_add_key(&json, "file");
    json_add_text(&json, file);
    json_add_key(&json, "core");
    json_add_text(&json, core);
    buffer_add_char(&json, '}');
    return arena_take(&import->arena, &json);
}

/* A published file is known by its core and name wherever it lies, so a release has the same ids on every
 * machine. Files of one's own often share a name, so they are known by their place. */
static void describe_file(Import *import, const char *place, Source *source) {
    Arena *const arena = &import->arena;
    const char *const file = last_component(place);
    const char *const core = import->cores.count ? import->cores.items[0]->name : "";
    source->name = import->importer->source;
    source->method = import->importer->method;
    source->version = import->version;
    source->details = write_details(import, file, core);
    PublishedSet set;
    PublishedFile published;
    if (!add_set_terms(import, source, &set)) {
        const Digest digest = hash_digest(span_of(place));
        source->id = arena_format(arena, "%s:%s:%.8s", source->name, file, digest.hex);
        return;
    }
    source->id = arena_format(arena, "%s:%s:%s", source->name, core, import->title ? import->title : file);
    if (!source->version && manifest_find_file(import->checksum, &published))
        source->version = arena_copy(arena, span_before(set.version, SHORT_COMMIT));
}

bool import_describe_sources(Import *import, Error *error) {
    Source *const own = &import->sources.items[0];
    char *const place = realpath(import->path, NULL);
    if (!place && errno == ENOMEM)
        return FAIL_MEMORY(error);
    /* A pipe has no place, so its contents stand for one. */
    describe_file(import, place ? place : import->checksum, own);
    free(place);
    ARRAY_EACH (Source, source, &import->sources) {
        PublishedSet set;
        if (source != own) {
            add_set_terms(import, source, &set);
            source->id = arena_format(&import->arena, "%s/%s", own->id, source->id);
            source->method = "read back from perfdb's CSV output";
            source->details = own->details;
        }
        source->checksum = import->checksum;
        source->credit = import->options->credit ? import->options->credit : source->credit;
        source->license = import->options->license ? import->options->license : source->license;
    }
    return arena_check(&import->arena, error);
}
