#include "measure/sweep/loop.h"

static void add_step(LoopSet *set, Span text, bool is_subject) {
    const Step step = {line_pool_add(&set->pool, text), is_subject};
    set->pool.arena.failed |= !ARRAY_PUSH(&set->steps, step);
}

/* Releases `text`. */
static void add_lines(LoopSet *set, Buffer *text, bool is_subject) {
    Span rest = buffer_span(text);
    for (Span line; span_next_line(&rest, &line);)
        add_step(set, line, is_subject);
    set->pool.arena.failed |= text->failed;
    buffer_release(text);
}

static Steps steps_since(const LoopSet *set, size_t first) {
    return (Steps){first, set->steps.count - first};
}

static Steps add_part(LoopSet *set, const Subject *subject, void (*write)(const Subject *, Buffer *)) {
    const size_t first = set->steps.count;
    Buffer text = {0};
    write(subject, &text);
    add_lines(set, &text, false);
    return steps_since(set, first);
}

static uint32_t run_of(const Slot *slot, unsigned number) {
    return (uint32_t)(((UINT64_C(1) << slot->width) - 1) << number);
}

static void set_value(LoopWriter *writer, const Slot *slot, uint8_t number) {
    State *const start = &writer->loop.start;
    for (unsigned i = number; i < number + slot->width && i < BANK_SIZE; i++)
        start->values[slot->bank][i] = slot->value;
    start->pointers[slot->bank] &= ~run_of(slot, number);
    start->pointers[slot->bank] |= slot->is_pointer ? run_of(slot, number) : 0;
}

void writer_start(LoopWriter *writer, LoopSet *set, const Subject *subject) {
    *writer = (LoopWriter){.set = set, .loop = {.subject = subject, .start.memory = subject->memory_value}};
    writer->loop.block.first = set->steps.count;
    for (size_t bank = 0; bank < REGISTER_BANKS; bank++)
        writer->available[bank] = subject->free[bank];
    for (const Slot *slot = subject->slots; slot < subject->slots + subject->slot_count; slot++)
        if (slot_is_register(slot) && !slot_is_movable(slot))
            writer->available[slot->bank] &= ~run_of(slot, (unsigned)__builtin_ctz(slot->choices));
}

/* From the top, which leaves the low numbers for the operands that can have no others. BANK_SIZE if none. */
static unsigned find_room(const LoopWriter *writer, const Slot *slot, uint32_t choices) {
    for (unsigned number = BANK_SIZE + 1U - slot->width; number-- > 0;)
        if ((choices >> number & 1U) && number % slot->alignment == 0 &&
            (writer->available[slot->bank] & run_of(slot, number)) == run_of(slot, number))
            return number;
    return BANK_SIZE;
}

bool writer_has_room(const LoopWriter *writer, const Slot *slot) {
    return find_room(writer, slot, slot->choices) < BANK_SIZE;
}

static uint8_t take_at(LoopWriter *writer, const Slot *slot, unsigned number) {
    writer->is_spoilt |= number == BANK_SIZE;
    if (number == BANK_SIZE)
        return 0;
    writer->available[slot->bank] &= ~run_of(slot, number);
    set_value(writer, slot, (uint8_t)number);
    return (uint8_t)number;
}

uint8_t writer_take(LoopWriter *writer, const Slot *slot) {
    if (!slot_is_register(slot))
        return 0;
    return take_at(writer, slot,
                   slot_is_movable(slot) ? find_room(writer, slot, slot->choices)
                                         : (unsigned)__builtin_ctz(slot->choices));
}

uint8_t writer_take_spare(LoopWriter *writer, const Slot *slot) {
    return take_at(writer, slot, find_room(writer, slot, UINT32_MAX));
}

void writer_add_subject(LoopWriter *writer, const Numbering *numbers, size_t place) {
    const Subject *const subject = writer->loop.subject;
    Buffer text = {0};
    subject_write(subject, numbers, &text);
    if (place && subject->dialect->displace)
        subject->dialect->displace(&text, place);
    add_lines(writer->set, &text, true);
    writer->loop.instances++;
    for (size_t i = 0; i < subject->slot_count; i++)
        if (subject->slots[i].is_pointer && slot_writes(&subject->slots[i]))
            writer->moving |= 1U << numbers->of[i];
}

void writer_add_helper(LoopWriter *writer, Helper helper, const Slot *slot, uint8_t from, uint8_t to) {
    const Subject *const subject = writer->loop.subject;
    const char *const pattern = subject->dialect->helper(subject, helper, slot);
    Instruction line;
    if (!pattern || !instruction_parse(subject->line.isa, SYNTAX_DEFAULT, span_of(pattern), &line)) {
        writer->is_spoilt = true;
        return;
    }
    uint8_t numbers[MAX_REGISTERS] = {0};
    for (size_t i = 0; i < line.register_count; i++) {
        const uint8_t number = line.registers[i].number;
        numbers[i] = number == 1 ? from : number == 2 ? to : number;
    }
    Buffer text = {0};
    instruction_renumber(&line, numbers, &text);
    add_lines(writer->set, &text, false);
}

/* A subject's loops follow each other, and share what comes before and after the body. */
static void add_frame(LoopSet *set, Loop *loop) {
    const Loop *const last = set->loops.count ? &set->loops.items[set->loops.count - 1] : NULL;
    const Dialect *const dialect = loop->subject->dialect;
    const bool is_shared = last && last->subject == loop->subject;
    loop->enter = is_shared ? last->enter : add_part(set, loop->subject, dialect->enter);
    loop->count_down = is_shared ? last->count_down : add_part(set, loop->subject, dialect->count_down);
    loop->leave = is_shared ? last->leave : add_part(set, loop->subject, dialect->leave);
}

size_t writer_finish(LoopWriter *writer) {
    LoopSet *const set = writer->set;
    Loop *const loop = &writer->loop;
    loop->block = steps_since(set, loop->block.first);
    loop->wrap.first = set->steps.count;
    for (unsigned number = 0; number < BANK_SIZE; number++)
        if (writer->moving >> number & 1U)
            writer_add_helper(writer, HELPER_WRAP, &(Slot){.bank = BANK_GENERAL}, (uint8_t)number,
                              (uint8_t)number);
    loop->wrap = steps_since(set, loop->wrap.first);
    if (writer->is_spoilt || loop->block.count == 0) {
        set->steps.count = loop->block.first;
        return NO_LOOP;
    }
    add_frame(set, loop);
    if (ARRAY_PUSH(&set->loops, *loop))
        return set->loops.count - 1;
    set->pool.arena.failed = true;
    return NO_LOOP;
}

static bool add_code(const LoopSet *set, const Loop *loop, Steps steps, Buffer *code) {
    for (size_t i = steps.first; i < steps.first + steps.count; i++) {
        const Step step = set->steps.items[i];
        const PooledLine *const line = &set->pool.lines.items[step.line];
        if (step.is_subject ? !line_is(line, loop->subject->source->form.opcode) : !line->opcode)
            return false;
        buffer_add(code, (Span){(const char *)line->encoding.bytes, line->encoding.size});
    }
    return true;
}

static Image link_loop(LoopSet *set, const Loop *loop, Buffer *code) {
    const size_t repeats = loop->block.count < BODY_LINES ? BODY_LINES / loop->block.count : 1;
    Image image = {.instances = repeats * loop->instances,
                   .is_throughput = loop->is_throughput,
                   .has_address = subject_find(loop->subject, BANK_GENERAL, USE_BASE) != NO_SLOT,
                   .start = loop->start};
    bool is_whole = add_code(set, loop, loop->enter, code);
    const size_t top = code->size;
    for (size_t i = 0; i < repeats; i++)
        is_whole = is_whole && add_code(set, loop, loop->block, code);
    is_whole = is_whole && add_code(set, loop, loop->wrap, code);
    image.loop_end = code->size;
    is_whole = is_whole && add_code(set, loop, loop->count_down, code);
    loop->subject->dialect->branch_back(code->size - top, code);
    if (is_whole && add_code(set, loop, loop->leave, code))
        image.code = (Span){arena_copy(&set->pool.arena, buffer_span(code)), code->size};
    return image;
}

bool loop_set_assemble(LoopSet *set, Assembler assembler, Error *error) {
    if (!line_pool_assemble(&set->pool, assembler, error))
        return false;
    set->images = ARENA_NEW(&set->pool.arena, Image, set->loops.count + 1);
    Buffer code = {0};
    for (size_t i = 0; set->images && i < set->loops.count; i++) {
        buffer_truncate(&code, 0);
        set->images[i] = link_loop(set, &set->loops.items[i], &code);
    }
    const bool ok = buffer_check(&code, error) && arena_check(&set->pool.arena, error);
    buffer_release(&code);
    return ok;
}

void loop_set_release(LoopSet *set) {
    line_pool_release(&set->pool);
    ARRAY_RELEASE(&set->steps);
    ARRAY_RELEASE(&set->loops);
    map_release(&set->references);
    set->images = NULL;
}
