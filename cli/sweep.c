#include "cli/sweep.h"

#include "base/interrupt.h"
#include "cli/llvm_option.h"
#include "cli/sweep_forms.h"
#include "cli/terms.h"
#include "ingest/build.h"
#include "ingest/catalogue.h"
#include "measure/sweep/sweep.h"
#include "query/choice.h"
#include "query/lookup.h"
#include "store/catalogued.h"
#include "store/results.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* For a CPU that LLVM has no model of. Any model tells which forms load and store. */
static const char *const GENERIC_CORES[ISA_COUNT] = {
    [ISA_AARCH64] = "generic", [ISA_RISCV64] = "sifive-p670", [ISA_X86_64] = "x86-64"};

typedef struct {
    Invocation *call;
    const SweepRequest *request;
    Run *run;
    Llvm llvm;
    const char *unfinished; /* the run's "sweep" detail until it is complete */
    SweepForms forms[MACHINE_MAX_KINDS];
    Refusals refusals;
} Session;

static bool is_built(const Session *session, const char *core, bool *built, Error *error) {
    *built = false;
    if (access(session->call->database, F_OK) != 0)
        return true;
    Reader reader;
    const bool ok = reader_open(&reader, session->call->database, error) &&
                    catalogued_core(&reader, session->run->machine->isa, core, built, error);
    reader_close(&reader);
    return ok;
}

static bool build_core(const Session *session, const char *core, Error *error) {
    const BuildOrder order = {.isa = session->run->machine->isa, .cores = {&core, 1, 1}};
    BuildSummary summary = {0};
    console_say("building the catalogue and LLVM's rows for %s first", core);
    Store *const store = store_begin(session->call->database, console_progress, error);
    const bool built =
        store && build_isa(&session->llvm, store, &order, &summary, error) && store_commit(store, error);
    store_close(store);
    return built;
}

static bool provide_catalogue(const Session *session, const CoreKind *kind, Error *error) {
    Arena *const arena = &session->call->arena;
    Isa isa = session->run->machine->isa;
    const char *name = NULL;
    bool built = false;
    if (!is_built(session, kind->name, &built, error))
        return false;
    if (built)
        return true;
    const bool is_known = build_find_core(
        &session->llvm, arena_format(arena, "%s/%s", isa_name(isa), kind->name), arena, &isa, &name, error);
    if (is_known && build_core(session, name, error))
        return true;
    if (error->kind != ERROR_INPUT)
        return false;
    if (is_known)
        console_say("%s", error->message);
    console_say("the database has no model of %s, so every form is tried", kind->name);
    if (!is_built(session, NULL, &built, error))
        return false;
    return built || build_core(session, GENERIC_CORES[session->run->machine->isa], error);
}

/* Only the same command on the same machine goes on with a sweep. A digest says so without naming the host.
 */
static const char *unfinished_mark(const Session *session, Error *error) {
    const Machine *const machine = session->run->machine;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    Buffer key = {0};
    buffer_format(&key, "%s\n%s\n%s\n%s\n", PERFDB_VERSION, host, machine->cpu, machine->os);
    for (const CoreKind *kind = machine->kinds; kind < machine->kinds + machine->kind_count; kind++)
        buffer_format(&key, "%s %s %d\n", kind->name, kind->identity, kind->passed_over);
    ARRAY_EACH (const char *const, glob, session->request->globs)
        buffer_format(&key, "%s\n", *glob);
    const char *const mark =
        arena_format(&session->call->arena, "unfinished %.8s", hash_digest(buffer_span(&key)).hex);
    const bool ok = buffer_check(&key, error) && arena_check(&session->call->arena, error);
    buffer_release(&key);
    return ok ? mark : NULL;
}

/* The run becomes that source, with its rows. Noisy ones get another try. */
static bool take_over(Run *run, const Reader *reader, const StoredSource *source, Error *error) {
    LoadedResults earlier = {0};
    const bool loaded = store_load_results(reader, source, 1, &earlier, error);
    for (size_t i = 0; loaded && i < earlier.sets->rows.count; i++) {
        const ResultRow *const row = &earlier.sets->rows.items[i];
        const CoreKind *const kind = machine_find_kind(run->machine, row->core);
        if (!kind || row->cost.status == STATUS_NOISY)
            continue;
        run->core = kind;
        run_add_instruction(run, row->form, row->cost, row->note);
    }
    loaded_results_release(&earlier);
    run->result.source.id = arena_copy_text(&run->result.arena, source->source.id);
    run->result.source.recency = (double)time(NULL);
    if (loaded)
        console_say("going on with %s, which has %zu rows", source->source.id, run->result.rows.count);
    return loaded;
}

static bool resume(const Session *session, const Reader *reader, Error *error) {
    ARRAY_EACH (const StoredSource, stored, &reader->sources)
        if (stored->source.rank == RANK_MEASURED_HERE &&
            span_contains(span_of(stored->source.details), session->unfinished))
            return take_over(session->run, reader, stored, error);
    return true;
}

static Span form_key(const Form *form, Buffer *key) {
    buffer_truncate(key, 0);
    buffer_format(key, "%s %s", form->opcode, form->variant);
    return buffer_span(key);
}

static bool drop_finished(const Run *run, const CoreKind *kind, SweepForms *forms, Error *error) {
    Map finished = {0};
    Buffer key = {0};
    bool ok = true;
    ARRAY_EACH (const ResultRow, row, &run->result.rows)
        ok = ok && (strcmp(row->core, kind->name) != 0 || map_put(&finished, form_key(&row->form, &key), 0));
    size_t kept = 0;
    ARRAY_EACH (const SweepForm, form, forms)
        if (!map_find(&finished, form_key(&form->form, &key), NULL))
            forms->items[kept++] = *form;
    forms->count = kept;
    ok = ok && !key.failed;
    map_release(&finished);
    buffer_release(&key);
    return ok || FAIL_MEMORY(error);
}

static bool read_forms(Session *session, Error *error) {
    const Machine *const machine = session->run->machine;
    for (const CoreKind *kind = machine->kinds; kind < machine->kinds + machine->kind_count; kind++)
        if (machine_measures(machine, kind) && !provide_catalogue(session, kind, error))
            return false;
    Reader reader;
    bool ok = reader_open(&reader, session->call->database, error) && resume(session, &reader, error);
    for (size_t i = 0; ok && i < machine->kind_count; i++)
        ok = !machine_measures(machine, &machine->kinds[i]) ||
             (sweep_forms_read(&reader, machine->isa, machine->kinds[i].name, session->request->globs,
                               &session->call->arena, &session->forms[i], error) &&
              drop_finished(session->run, &machine->kinds[i], &session->forms[i], error));
    reader_close(&reader);
    return ok;
}

/* The reason for the stop stays the error, whether or not this works. */
static void keep_finished(const Session *session) {
    const int number = interrupt_take();
    Error error;
    if (session->request->save(session->request->context, session->run, &error))
        console_say("kept %zu rows; the same command goes on from there", session->run->result.rows.count);
    if (number)
        raise(number);
}

static bool measure_forms(Session *session, Error *error) {
    Run *const run = session->run;
    Sweep sweep = {.assembler.llvm = &session->llvm,
                   .refusals = &session->refusals,
                   .progress = console_progress,
                   .checkpoint = session->request->save,
                   .context = session->request->context};
    bool ok = catalogue_target(&session->llvm, run->machine->isa, &session->call->arena,
                               &sweep.assembler.target, error);
    run_add_detail(run, "assembler", "llvm-mc %s", session->llvm.version);
    run_add_detail(run, "sweep", "%s", session->unfinished);
    for (size_t i = 0; ok && i < run->machine->kind_count; i++) {
        sweep.forms = session->forms[i].items;
        sweep.count = session->forms[i].count;
        ok = !machine_measures(run->machine, &run->machine->kinds[i]) ||
             sweep_run(&sweep, &run->machine->kinds[i], run, error);
    }
    if (ok)
        run_add_detail(run, "sweep", "complete");
    else if (run->result.rows.count)
        keep_finished(session);
    return ok;
}

/* Says how many forms have this reason, and records their opcodes in the run's details. */
static void report_reason(const Session *session, const char *reason) {
    enum { NAMED_AT_MOST = 60 };
    Arena *const arena = &session->run->result.arena;
    Buffer opcodes = {0};
    const char *last = "";
    size_t count = 0;
    ARRAY_EACH (const Refusal, refusal, &session->refusals) {
        if (strcmp(refusal->reason, reason) != 0)
            continue;
        if (strcmp(refusal->form->opcode, last) != 0)
            buffer_format(&opcodes, "%s%s", count ? " " : "", refusal->form->opcode);
        last = refusal->form->opcode;
        count++;
    }
    run_add_detail(session->run, arena_format(arena, "not run: %s", reason), "%s", buffer_text(&opcodes));
    console_say("not run: %s (%s)", reason,
                opcodes.size <= NAMED_AT_MOST ? buffer_text(&opcodes)
                                              : arena_format(arena, "%zu forms", count));
    arena->failed |= opcodes.failed;
    buffer_release(&opcodes);
}

static bool report(const Session *session, Error *error) {
    TextList reasons = {0};
    bool ok = true;
    ARRAY_EACH (const Refusal, refusal, &session->refusals)
        if (ok && !text_list_has(&reasons, refusal->reason)) {
            report_reason(session, refusal->reason);
            ok = ARRAY_PUSH(&reasons, refusal->reason) || FAIL_MEMORY(error);
        }
    ARRAY_RELEASE(&reasons);
    if (ok && session->run->result.rows.count == 0)
        return FAIL(error, ERROR_NO_MATCH, "none of those instructions can be measured");
    size_t counts[STATUS_COUNT] = {0};
    ARRAY_EACH (const ResultRow, row, &session->run->result.rows)
        counts[row->cost.status]++;
    console_say("%zu forms measured, %zu noisy, %zu refused by the CPU, %zu faulted", counts[STATUS_OK],
                counts[STATUS_NOISY], counts[STATUS_UNSUPPORTED], counts[STATUS_QUARANTINED]);
    return ok;
}

bool sweep_instructions(Invocation *call, const SweepRequest *request, Run *run, Error *error) {
    if (run->disqualified)
        return FAIL(error, ERROR_ENVIRONMENT,
                    "%s, so its times would be no measurements; run it on the real CPU", run->disqualified);
    Session session = {call, request, .run = run};
    const bool ok = open_chosen_llvm(call, &session.llvm, error) &&
                    (session.unfinished = unfinished_mark(&session, error)) != NULL &&
                    read_forms(&session, error) && measure_forms(&session, error) && report(&session, error);
    ARRAY_RELEASE(&session.refusals);
    for (size_t i = 0; i < MACHINE_MAX_KINDS; i++)
        ARRAY_RELEASE(&session.forms[i]);
    llvm_close(&session.llvm);
    return ok;
}

static bool print_term(void *lookup, const char *term, size_t *row_count, Error *error) {
    return lookup_add(lookup, term, row_count, error);
}

bool sweep_print(const Invocation *call, const Run *run, Error *error) {
    Reader reader;
    CoreList cores = {0};
    Filter filter;
    TermFinder finder = {.reader = &reader};
    const LookupPlan plan = {.finder = &finder, .cores = &cores, .filter = &filter};
    bool ok = reader_open(&reader, call->database, error) &&
              choose_sources(&reader, run->result.source.id, error) &&
              filter_parse(&(FilterText){0}, &filter, error);
    ARRAY_EACH (const StoredCore, core, &reader.cores)
        if (ok && core->isa == run->machine->isa && machine_find_kind(run->machine, core->name))
            ok = ARRAY_PUSH(&cores, core) || FAIL_MEMORY(error);
    term_finder_want(&finder, &cores);
    if (ok) {
        Lookup *const lookup = lookup_begin(&plan, stdout, call->format, error);
        ok = lookup_finish(
            lookup, lookup && terms_run(&(TextList){0}, &finder, print_term, lookup, "has no row", error),
            error);
    }
    term_finder_release(&finder);
    ARRAY_RELEASE(&cores);
    reader_close(&reader);
    return ok;
}
