#include "release/install.h"

#include "store/imports.h"
#include "store/keys.h"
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

/* Copies the results, or leaves the source visible for store_merge if it is an LLVM that the release lacks.
 */
static bool carry_source(const Reader *old, StoredSource *source, Store *store, size_t *kept, Error *error) {
    SourceHolding holding = HELD_FROM_RELEASE;
    bool is_in_release = false;
    if (!store_find_holding(old->store, source->id, &holding, error) ||
        !store_has_source(store, source->source.id, &is_in_release, error))
        return false;
    source->is_hidden = holding != HELD_AS_MODELS || is_in_release;
    *kept += holding == HELD_AS_RESULTS || !source->is_hidden;
    return holding != HELD_AS_RESULTS || carry_results(old, source, store, error);
}

static bool carry_own_sources(const char *path, Store *store, size_t *kept, Error *error) {
    struct stat file;
    if (stat(path, &file) != 0 || (S_ISREG(file.st_mode) && file.st_size == 0))
        return true;
    Reader old;
    bool carried = reader_open(&old, path, error);
    bool has_own_models = false;
    ARRAY_EACH (StoredSource, source, &old.sources) {
        carried = carried && carry_source(&old, source, store, kept, error);
        has_own_models |= !source->is_hidden;
    }
    if (carried && has_own_models)
        carried = store_merge(store, &old, error) && store_drop_empty_cores(store, error) &&
                  store_drop_unused_forms(store, error);
    carried = carried && store_carry_additions(store, old.store, error);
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
                           carry_own_sources(path, store, sources_kept, error) && store_commit(store, error);
    store_close(store);
    return installed;
}
