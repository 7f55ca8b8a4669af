/* Another perfdb database. */
#include "ingest/import/importer.h"

#include "store/imports.h"
#include "store/integrity.h"

static bool read_file(Import *import, Error *error) {
    size_t rows = 0;
    if (!reader_open(&import->other, import->path, error) || !store_check_pages(import->other.store, error) ||
        !store_count_rows(import->other.store, &rows, error))
        return false;
    import->counts = (ImportCounts){.rows = rows, .matched = rows, .stored = rows};
    import->sources.count = 0;
    ARRAY_EACH (const StoredSource, source, &import->other.sources) {
        if (!ARRAY_PUSH(&import->sources, source->source))
            return FAIL_MEMORY(error);
    }
    ARRAY_EACH (const StoredCore, core, &import->other.cores) {
        if (!import_list_core(import, &(ImportCore){core->name, core->isa, true}, error))
            return false;
    }
    return true;
}

static bool save(Import *import, Store *store, Error *error) {
    return store_merge(store, &import->other, error);
}

const Importer database_importer = {
    .format = "perfdb database", .input = INPUT_DATABASE, .read = read_file, .save = save};
