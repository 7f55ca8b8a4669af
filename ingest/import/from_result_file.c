/* What `perfdb measure --output` wrote. */
#include "ingest/import/importer.h"
#include "ingest/import/result.h"

#include "store/imports.h"
#include "store/results.h"

static bool read_file(Import *import, Error *error) {
    const ResultSet *const run = &import->run;
    if (!result_file_read(buffer_span(&import->text), import->options->core, &import->run, error)) {
        error_add_context(error, "%s", import->path);
        return false;
    }
    const size_t rows = run->rows.count + run->kernels.count;
    import->counts = (ImportCounts){.rows = rows, .matched = rows, .stored = rows};
    import->sources.items[0] = run->source;
    ARRAY_EACH (const ResultRow, row, &run->rows) {
        if (!import_list_core(import, &(ImportCore){row->core, row->form.isa, true}, error))
            return false;
    }
    ARRAY_EACH (const KernelRow, row, &run->kernels) {
        if (row->core && !import_list_core(import, &(ImportCore){row->core, row->isa, true}, error))
            return false;
    }
    return true;
}

static bool save(Import *import, Store *store, Error *error) {
    const SourceRows rows = source_rows_of(&import->run);
    return store_save_results(store, &rows, 1, error) && store_drop_empty_cores(store, error);
}

const Importer result_file_importer = {
    .format = "perfdb result", .recognises = result_file_recognise, .read = read_file, .save = save};
