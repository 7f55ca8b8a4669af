#include "ingest/operands/roles.h"

#include "base/map.h"
#include "ingest/operands/helpers.h"
#include "ingest/operands/role_probes.h"
#include "llvm/stage.h"

#include <string.h>

#define NO_QUESTION SIZE_MAX

/* Roles are the same in every model, but none schedules every opcode. These are out of order; those
 * that this LLVM has are asked in turn about what is still open. */
static const char *const REFERENCE_CPUS[ISA_COUNT] = {
    [ISA_AARCH64] = "olympus neoverse-v2 thunderx2t99",
    [ISA_RISCV64] = "sifive-p870 sifive-p670 xiangshan-nanhu",
    [ISA_X86_64] = "x86-64",
};

typedef struct {
    const Llvm *llvm;
    const Catalogue *catalogue;
    const TextList *cpus;
    LearntRoles *learnt;
    RoleQuestions questions;
    TextList own_lines; /* each question's line as the catalogue has it */
    Map question_index;
    Map layout_index;
    size_t *question_of; /* for each form */
    Buffer key;
    Arena scratch;
} Learner;

/* The operands without their widths, values and register numbers, but for which registers are equal. */
static void add_operand_shape(const Instruction *line, Buffer *key) {
    for (const Operand *operand = line->operands; operand < line->operands + line->operand_count; operand++) {
        const char traits[] = {(char)('A' + operand->kind), (char)('0' + operand->writes_back)};
        buffer_add(key, (Span){traits, sizeof traits});
        for (size_t i = operand->first_register; i < operand->first_register + operand->register_count; i++) {
            const size_t first = first_mention(line, i);
            const Register *const reg = &line->registers[i];
            const char parts[] = {(char)('a' + reg->file), (char)('a' + reg->place), (char)('a' + first),
                                  (char)('0' + helpers_reach(line->isa, reg))};
            buffer_add(key, (Span){parts, sizeof parts});
        }
    }
}

/* An instruction does the same with its operands at every width, so one line answers for all of them.
 * Scalable registers make another instruction, and so does a byte among wider ones, which may be a shift's
 * %cl. */
static void add_question_key(const Instruction *line, Buffer *key) {
    buffer_format(key, "%u %s ", line->prefixes, line->mnemonic);
    add_operand_shape(line, key);
    for (size_t i = 0; i < line->operand_count; i++)
        buffer_add_char(key, (char)('0' + line->operands[i].has_lane + 2 * line->operands[i].is_zeroing));
    for (size_t i = 0; i < line->register_count; i++)
        buffer_add_text(key, line->registers[i].bits == 0 ? "s" : line->registers[i].bits == 8 ? "b" : "f");
}

static bool parse_form(const CatalogueForm *form, Instruction *line) {
    return !form->quarantine && form->form.assembly &&
           instruction_parse(form->form.isa, SYNTAX_DEFAULT, span_of(form->form.assembly), line);
}

/* The models all but ignore SME, and its forms are many. Those that SVE has too say "sme or sve". */
static bool needs_sme(const Catalogue *catalogue, const CatalogueForm *form) {
    const Span needs = span_of(catalogue->classes.items[form->feature_class].requires);
    return span_starts(needs, "sme") && !span_contains(needs, "sve");
}

static bool find_question(Learner *learner, const Instruction *line, const CatalogueForm *form,
                          size_t *index) {
    buffer_truncate(&learner->key, 0);
    /* A model may schedule a mnemonic in one extension and not in another. */
    buffer_format(&learner->key, "%zu ", line->isa == ISA_X86_64 ? 0 : form->feature_class);
    add_question_key(line, &learner->key);
    if (map_find(&learner->question_index, buffer_span(&learner->key), index))
        return true;
    *index = learner->questions.count;
    if (!map_put(&learner->question_index, buffer_span(&learner->key), *index))
        return false;
    buffer_truncate(&learner->key, 0);
    helpers_avoid_implicit(line, &learner->key);
    return ARRAY_PUSH(&learner->own_lines, line->text.data) &&
           ARRAY_PUSH(
               &learner->questions,
               (RoleQuestion){arena_copy(&learner->scratch, buffer_span(&learner->key)), form->setup, NULL});
}

/* A variant with equal registers hides their roles, so it takes those of its opcode's ordinary line. */
static bool gather_questions(Learner *learner) {
    const CatalogueForms *const forms = &learner->catalogue->forms;
    size_t opcode_start = 0;
    for (size_t i = 0; i < forms->count; i++) {
        Instruction line;
        const bool is_parsed =
            parse_form(&forms->items[i], &line) && !needs_sme(learner->catalogue, &forms->items[i]);
        const LearntForm form = {.slots = is_parsed ? (uint32_t)roles_slot_count(&line) : UINT32_MAX};
        if (!ARRAY_PUSH(&learner->learnt->forms, form))
            return false;
        if (strcmp(forms->items[opcode_start].form.opcode, forms->items[i].form.opcode) != 0)
            opcode_start = i;
        size_t first = opcode_start;
        while (learner->learnt->forms.items[first].slots != form.slots)
            first++;
        learner->question_of[i] = first < i ? learner->question_of[first] : NO_QUESTION;
        if (is_parsed && first == i &&
            !find_question(learner, &line, &forms->items[i], &learner->question_of[i]))
            return false;
    }
    return !learner->key.failed && !learner->scratch.failed;
}

/* A line whose registers are fixed, as in a shift by %cl, is refused with others and asked about as it is. */
static bool answer_questions(Learner *learner, Error *error) {
    Target target = learner->catalogue->target;
    /* Or llvm-mca hides that push and pop use the stack pointer. */
    target.option = "--disable-cb";
    Span cpu;
    for (Span rest = span_of(REFERENCE_CPUS[target.isa]); span_next_word(&rest, &cpu);) {
        const char *const name = arena_copy(&learner->scratch, cpu);
        if (!text_list_has(learner->cpus, name))
            continue;
        target.cpu = name;
        if (!role_probes_answer(learner->llvm, &target, &learner->questions, &learner->learnt->arena, error))
            return false;
    }
    for (size_t i = 0; i < learner->questions.count; i++) {
        RoleQuestion *const question = &learner->questions.items[i];
        question->line =
            strcmp(question->line, learner->own_lines.items[i]) != 0 ? learner->own_lines.items[i] : "";
    }
    return role_probes_answer(learner->llvm, &target, &learner->questions, &learner->learnt->arena, error);
}

static bool hand_out_answers(Learner *learner) {
    const CatalogueForms *const forms = &learner->catalogue->forms;
    for (size_t i = 0; i < forms->count; i++) {
        LearntForm *const form = &learner->learnt->forms.items[i];
        Instruction line;
        if (learner->question_of[i] == NO_QUESTION || !parse_form(&forms->items[i], &line))
            continue;
        form->roles = learner->questions.items[learner->question_of[i]].roles;
        buffer_truncate(&learner->key, 0);
        buffer_format(&learner->key, "%zu %s ", forms->items[i].feature_class,
                      form->roles ? form->roles : "?");
        add_operand_shape(&line, &learner->key);
        size_t layout = map_count(&learner->layout_index);
        if (!map_find(&learner->layout_index, buffer_span(&learner->key), &layout) &&
            !map_put(&learner->layout_index, buffer_span(&learner->key), layout))
            return false;
        form->layout = (uint32_t)layout;
    }
    return !learner->key.failed;
}

static bool compute(void *context, Error *error) {
    Learner *const learner = context;
    learner->question_of = ARENA_NEW(&learner->scratch, size_t, learner->catalogue->forms.count + 1);
    return ((learner->question_of && gather_questions(learner)) || FAIL_MEMORY(error)) &&
           answer_questions(learner, error) && (hand_out_answers(learner) || FAIL_MEMORY(error));
}

static void transfer(void *context, Archive *archive) {
    LearntRoles *const learnt = ((Learner *)context)->learnt;
    ARCHIVE_ARRAY(archive, &learnt->forms);
    ARRAY_EACH (LearntForm, form, &learnt->forms) {
        archive_text(archive, &form->roles);
        ARCHIVE_VALUE(archive, &form->slots);
        ARCHIVE_VALUE(archive, &form->layout);
    }
}

bool roles_learn(const Llvm *llvm, const Catalogue *catalogue, const TextList *cpus, LearntRoles *learnt,
                 Error *error) {
    Learner learner = {.llvm = llvm, .catalogue = catalogue, .cpus = cpus, .learnt = learnt};
    const Stage stage = {"roles",       span_of(catalogue->digest.hex), compute, transfer, &learner,
                         &learnt->arena};
    const bool is_learnt = stage_run(llvm, &stage, error);
    ARRAY_RELEASE(&learner.questions);
    ARRAY_RELEASE(&learner.own_lines);
    map_release(&learner.question_index);
    map_release(&learner.layout_index);
    buffer_release(&learner.key);
    arena_release(&learner.scratch);
    return is_learnt;
}

bool learnt_roles_save(const LearntRoles *learnt, const Catalogue *catalogue, Store *store, Error *error) {
    ARRAY(RolesRow) rows = {0};
    bool is_saved = true;
    for (size_t i = 0; is_saved && i < learnt->forms.count; i++) {
        const LearntForm *const form = &learnt->forms.items[i];
        is_saved =
            !form->roles ||
            ARRAY_PUSH(&rows, (RolesRow){catalogue->forms.items[i].form.opcode, form->slots, form->roles}) ||
            FAIL_MEMORY(error);
    }
    is_saved = is_saved && store_save_roles(store, catalogue->target.isa, rows.items, rows.count, error);
    ARRAY_RELEASE(&rows);
    return is_saved;
}

void learnt_roles_release(LearntRoles *learnt) {
    ARRAY_RELEASE(&learnt->forms);
    arena_release(&learnt->arena);
}
