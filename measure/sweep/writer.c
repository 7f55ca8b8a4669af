#include "measure/sweep/writer.h"

const Slot GENERAL_SLOT = {.bank = BANK_GENERAL, .width = 1, .alignment = 1};

static uint32_t run_of(const Slot *slot, unsigned number) {
    return (uint32_t)(((UINT64_C(1) << slot->width) - 1) << number);
}

static void set_value(LoopWriter *writer, const Slot *slot, uint8_t number) {
    LoopState *const start = &writer->loop.start;
    for (unsigned i = number; i < number + slot->width && i < BANK_SIZE; i++)
        start->values[slot->bank][i] = slot->value;
    start->pointers[slot->bank] &= ~run_of(slot, number);
    start->pointers[slot->bank] |= slot->is_pointer ? run_of(slot, number) : 0;
}

void writer_start(LoopWriter *writer, LoopSet *set, const TestedForm *tested) {
    *writer = (LoopWriter){.set = set, .tested = tested};
    writer->loop = (TimedLoop){.frame = tested->frame,
                               .start.memory = tested->memory_value,
                               .body.first = set->lines.count,
                               .accesses_memory = find_slot(tested, BANK_GENERAL, USE_BASE) != NO_SLOT};
    for (size_t bank = 0; bank < REGISTER_BANKS; bank++)
        writer->available[bank] = frame_registers(&tested->frame, (Bank)bank);
    for (const Slot *slot = tested->slots; slot < tested->slots + tested->slot_count; slot++)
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
    writer->has_failed |= number == BANK_SIZE;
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

size_t place_of_load(const TestedForm *tested, size_t instance) {
    enum { HALF_A_LINE = 4 };
    const size_t memory = find_slot(tested, BANK_MEMORY, USE_DATA),
                 base = find_slot(tested, BANK_GENERAL, USE_BASE);
    const bool fits = memory != NO_SLOT && tested->slots[memory].access == ACCESS_READ && base != NO_SLOT &&
                      tested->slots[base].is_named && tested->frame.vectors != VECTORS_ZMM;
    return fits ? instance % 2 * HALF_A_LINE : 0;
}

void writer_add_instance(LoopWriter *writer, const Numbering *numbers, size_t place) {
    const TestedForm *const tested = writer->tested;
    Buffer text = {0};
    tested_form_write(tested, numbers, &text);
    if (place && tested->rules->displace)
        tested->rules->displace(&text, place);
    loop_set_add_lines(writer->set, &text, tested->source->form.opcode);
    writer->loop.instances++;
    for (size_t i = 0; i < tested->slot_count; i++)
        if (tested->slots[i].is_pointer && slot_writes(&tested->slots[i]))
            writer->moving |= 1U << numbers->of[i];
}

void writer_add_helper(LoopWriter *writer, Helper helper, const Slot *slot, uint8_t from, uint8_t to) {
    const TestedForm *const tested = writer->tested;
    const char *const pattern = tested->rules->helper(tested, helper, slot);
    Buffer text = {0};
    writer->has_failed |= !pattern || !renumber_pattern(tested->line.isa, pattern, from, to, &text);
    loop_set_add_lines(writer->set, &text, NULL);
}

void writer_vary(LoopWriter *writer, uint8_t number) {
    if (!writer->tested->rules->helper(writer->tested, HELPER_STEP, &GENERAL_SLOT))
        return;
    writer->varying = 1U << number;
    writer->step = writer_take_spare(writer, &GENERAL_SLOT);
    writer->loop.start.memory_step = UINT64_MAX / UINT8_MAX;
}

size_t writer_finish(LoopWriter *writer) {
    LoopSet *const set = writer->set;
    TimedLoop *const loop = &writer->loop;
    loop->body.count = set->lines.count - loop->body.first;
    loop->tail.first = set->lines.count;
    for (unsigned number = 0; number < BANK_SIZE; number++)
        if (writer->moving >> number & 1U)
            writer_add_helper(writer, HELPER_WRAP, &GENERAL_SLOT, (uint8_t)number, (uint8_t)number);
    if (writer->varying) {
        writer_add_helper(writer, HELPER_STEP, &GENERAL_SLOT, writer->step, writer->step);
        writer_add_helper(writer, HELPER_XOR, &GENERAL_SLOT, writer->step,
                          (uint8_t)__builtin_ctz(writer->varying));
    }
    loop->tail.count = set->lines.count - loop->tail.first;
    if (writer->has_failed || loop->body.count == 0) {
        set->lines.count = loop->body.first;
        return NO_LOOP;
    }
    loop->unroll = BODY_LINES / loop->body.count;
    return loop_set_add(set, *loop);
}
