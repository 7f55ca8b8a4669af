#include "release/install.h"

#include "store/release.h"
#include "store/results.h"

#include <sys/stat.h>

static bool carry_results(const Reader *old, const StoredSource *source, Store *store, Error *error) {
    ResultSet set = {0};
    const bool carried = store_load_results(old, source, &set, error) &&
                         store_save_results(store,
                                            &(SourceRows){&set.source, set.rows.items, set.rows.count,
                                                          set.kernels.items, set.kernels.count},
                                            error);
    result_set_release(&set);
    return carried;
}

static bool announce_lost_models(const Source *source, Store *store, ProgressFunction progress,
                                 Error *error) {
    bool is_in_release = false;
    if (!store_has_source(store, source->id, &is_in_release, error))
        return false;
    Buffer notice = {0};
    buffer_format(&notice, "the release's models replace those of %s; `perfdb build` adds them again",
                  source->id);
    if (!is_in_release)
        progress_notice(progress, buffer_text(&notice));
    buffer_release(&notice);
    return true;
}

static bool carry_own_sources(const char *path, Store *store, ProgressFunction progress, size_t *kept,
                              Error *error) {
    struct stat file;
    if (stat(path, &file) != 0 || (S_ISREG(file.st_mode) && file.st_size == 0))
        return true;
    Reader old;
    bool carried = reader_open(&old, path, error);
    ARRAY_EACH (const StoredSource, source, &old.sources) {
        Holding holding = HELD_FROM_RELEASE;
        carried = carried && store_find_holding(old.store, source->id, &holding, error);
        if (carried && holding == HELD_AS_MODELS)
            carried = announce_lost_models(&source->source, store, progress, error);
        if (carried && holding == HELD_AS_RESULTS)
            carried = carry_results(&old, source, store, error);
        *kept += holding == HELD_AS_RESULTS;
    }
    reader_close(&old);
    if (!carried && error->kind == ERROR_INPUT)
        error_add_context(error, "what the old file holds would be lost, so move it away first");
    return carried;
}

bool install_release(const char *path, Span release, const char *name, ProgressFunction progress,
                     size_t *sources_kept, Error *error) {
    *sources_kept = 0;
    if (!span_starts(release, "SQLite format 3"))
        return FAIL(error, ERROR_INPUT, "%s is not a perfdb database. Check the address", name);
    Store *const store = store_begin_with(path, release, name, progress, error);
    const bool installed = store && store_verify(store, error) &&
                           carry_own_sources(path, store, progress, sources_kept, error) &&
                           store_commit(store, error);
    store_close(store);
    return installed;
}
