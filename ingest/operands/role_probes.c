#include "ingest/operands/role_probes.h"

#include "ingest/operands/helpers.h"

enum { MAX_SUBJECTS = MAX_REGISTERS + MAX_IMPLICIT_REGISTERS + 1 };

/* What a line might read or write. */
typedef struct {
    Carrier carrier;
    Span implicit_name; /* empty for the flags and for a register that the line names */
    bool is_named;
    Access access;
} Subject;

/* The first round asks what the line writes, and whether it reads anything that it does not name. The second
 * asks, one by one, about each read that is still in doubt. */
typedef struct {
    Instruction line;
    const char *setup;
    Subject subjects[MAX_SUBJECTS];
    size_t count;
    size_t unnamed_count; /* these come first */
    bool reads_unnamed;
} Inquiry;

static Subject *find_subject(Inquiry *inquiry, const Register *reg) {
    for (Subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count; subject++)
        if (!subject->carrier.is_flags && subject->carrier.file == reg->file &&
            subject->carrier.number == reg->number)
            return subject;
    return NULL;
}

static size_t count_mentions(const Instruction *line, const Register *reg) {
    size_t count = 0;
    for (size_t i = 0; i < line->register_count; i++)
        count += register_same(&line->registers[i], reg);
    return count;
}

/* LLVM has one operand for a whole list, so its first member speaks for all. */
static const Register *speaker_for(const Instruction *line, const Register *reg) {
    return reg->place == PLACE_LIST ? &line->registers[line->operands[reg->operand].first_register] : reg;
}

static bool start_inquiry(Inquiry *inquiry, Isa isa, const RoleQuestion *question) {
    Instruction *const line = &inquiry->line;
    inquiry->setup = question->setup;
    inquiry->count = 0;
    if (!instruction_parse(isa, SYNTAX_DEFAULT, span_of(question->line), line))
        return false;
    if (helpers_reach_flags(isa))
        inquiry->subjects[inquiry->count++] = (Subject){.carrier.is_flags = true};
    Span name;
    Register reg;
    for (Span rest = helpers_implicit_candidates(line); span_next_word(&rest, &name);)
        if (register_parse(isa, name, &reg) && count_mentions(line, &reg) == 0)
            inquiry->subjects[inquiry->count++] = (Subject){carrier_of(&reg), .implicit_name = name};
    inquiry->unnamed_count = inquiry->count;
    for (size_t i = 0; i < line->register_count; i++) {
        const Register *const named = speaker_for(line, &line->registers[i]);
        if (helpers_reach(isa, named) && !find_subject(inquiry, named))
            inquiry->subjects[inquiry->count++] = (Subject){carrier_of(named), .is_named = true};
    }
    return true;
}

static void ask_about_reads(const Inquiry *inquiry, size_t first, size_t count, Timeline *timeline) {
    timeline_begin(timeline, inquiry->setup);
    for (size_t i = first; i < first + count; i++)
        helpers_add_producer(timeline, inquiry->line.isa, inquiry->subjects[i].carrier, false);
    helpers_add_tested(timeline, &inquiry->line, NULL);
}

static void ask_first_round(const Inquiry *inquiry, Timeline *timeline) {
    timeline_begin(timeline, inquiry->setup);
    helpers_add_tested(timeline, &inquiry->line, NULL);
    for (size_t i = 0; i < inquiry->count; i++)
        helpers_add_consumer(timeline, inquiry->line.isa, inquiry->subjects[i].carrier);
    if (inquiry->unnamed_count > 0)
        ask_about_reads(inquiry, 0, inquiry->unnamed_count, timeline);
}

static bool waited(const Moments *moments) {
    return moments->ready > moments->dispatched;
}

/* Takes this inquiry's sequences. False when they prove nothing: a result that takes no time delays no one.
 */
static bool read_first_round(Inquiry *inquiry, const Timeline *timeline, size_t *next) {
    const Moments *const writes = timeline_moments(timeline, (*next)++);
    const Moments *const reads = inquiry->unnamed_count > 0 ? timeline_moments(timeline, (*next)++) : writes;
    if (!writes || !reads || (writes[0].executed == writes[0].dispatched && inquiry->line.register_count > 0))
        return false;
    inquiry->reads_unnamed = waited(&reads[inquiry->unnamed_count]);
    for (size_t i = 0; i < inquiry->count; i++) {
        Subject *const subject = &inquiry->subjects[i];
        subject->access = waited(&writes[1 + i]) ? ACCESS_WRITE
                          : subject->is_named    ? ACCESS_READ
                                                 : ACCESS_NONE;
    }
    return true;
}

static bool is_in_doubt(const Inquiry *inquiry, const Subject *subject) {
    return subject->is_named ? subject->access == ACCESS_WRITE : inquiry->reads_unnamed;
}

static void ask_second_round(const Inquiry *inquiry, Timeline *timeline) {
    for (size_t i = 0; i < inquiry->count; i++)
        if (is_in_doubt(inquiry, &inquiry->subjects[i]))
            ask_about_reads(inquiry, i, 1, timeline);
}

static bool read_second_round(Inquiry *inquiry, const Timeline *timeline, size_t *next) {
    bool is_whole = true;
    for (Subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count; subject++) {
        if (!is_in_doubt(inquiry, subject))
            continue;
        const Moments *const moments = timeline_moments(timeline, (*next)++);
        is_whole = is_whole && moments;
        if (moments && waited(&moments[1]))
            subject->access = subject->access == ACCESS_NONE ? ACCESS_READ : ACCESS_READ_WRITE;
    }
    return is_whole;
}

/* Of a register that is named twice, the destination's mention is the written one. */
static Access access_of_mention(Inquiry *inquiry, size_t index) {
    const Instruction *const line = &inquiry->line;
    const Register *const reg = speaker_for(line, &line->registers[index]);
    const Subject *const subject = helpers_reach(line->isa, reg) ? find_subject(inquiry, reg) : NULL;
    if (!subject)
        return reg->place == PLACE_BASE ? ACCESS_READ : ACCESS_NONE;
    if (!(subject->access & ACCESS_WRITE) || count_mentions(line, reg) == 1)
        return subject->access;
    const bool destination_is_last = line->isa == ISA_X86_64;
    for (const Register *other = line->registers; other < line->registers + line->register_count; other++)
        if (register_same(other, reg) && (destination_is_last ? other > reg : other < reg))
            return ACCESS_READ;
    return ACCESS_WRITE;
}

static void write_answer(Inquiry *inquiry, Buffer *text) {
    Roles roles = {0};
    for (size_t i = 0; i < inquiry->line.register_count; i++)
        roles.registers[i] = access_of_mention(inquiry, i);
    for (const Subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->unnamed_count;
         subject++) {
        if (subject->carrier.is_flags)
            roles.flags = subject->access;
        else if (subject->access != ACCESS_NONE)
            roles_add_implicit(&roles, inquiry->line.isa, subject->implicit_name, subject->access);
    }
    roles_write(&roles, &inquiry->line, text);
}

typedef enum { PASS_ASK_FIRST, PASS_ASK_SECOND, PASS_ANSWER } Pass;

/* An inquiry is large and quickly made, so each pass makes it anew and replays the rounds before. */
static void run_pass(Pass pass, Isa isa, RoleQuestions *questions, Timeline rounds[2], Arena *arena) {
    size_t next[2] = {0};
    Buffer text = {0};
    Inquiry inquiry;
    ARRAY_EACH (RoleQuestion, question, questions) {
        if (question->roles || !start_inquiry(&inquiry, isa, question))
            continue;
        if (pass == PASS_ASK_FIRST) {
            ask_first_round(&inquiry, &rounds[0]);
        } else if (!read_first_round(&inquiry, &rounds[0], &next[0])) {
            continue;
        } else if (pass == PASS_ASK_SECOND) {
            ask_second_round(&inquiry, &rounds[1]);
        } else if (read_second_round(&inquiry, &rounds[1], &next[1])) {
            buffer_truncate(&text, 0);
            write_answer(&inquiry, &text);
            question->roles = arena_copy(arena, buffer_span(&text));
        }
    }
    arena->failed |= text.failed;
    buffer_release(&text);
}

bool role_probes_answer(const Llvm *llvm, const Target *target, RoleQuestions *questions, Arena *arena,
                        Error *error) {
    Timeline rounds[2] = {0};
    bool has_run = true;
    for (Pass pass = PASS_ASK_FIRST; has_run && pass <= PASS_ANSWER; pass++) {
        run_pass(pass, target->isa, questions, rounds, arena);
        has_run =
            pass == PASS_ANSWER || timeline_run(llvm, target, "Learning operand roles", &rounds[pass], error);
    }
    timeline_release(&rounds[0]);
    timeline_release(&rounds[1]);
    return has_run && arena_check(arena, error);
}
