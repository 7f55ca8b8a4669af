#include "measure/sweep/experiment.h"

#include "measure/machine.h"

enum { MAX_TURNS = 24, MIN_INSTANCES = 16, MIN_UPDATES = 48, INSTANCES_PER_RESET = 4 };

static bool updates_memory(const TestedForm *tested) {
    const size_t memory = find_slot(tested, BANK_MEMORY, USE_DATA);
    return memory != NO_SLOT && tested->slots[memory].access == ACCESS_READ_WRITE;
}

/* Written registers rotate even if they are not read, since some cores wait for their old values. */
static bool takes_turns(const TestedForm *tested, const Slot *slot) {
    return slot_is_movable(slot) &&
           (slot_writes(slot) || (slot->is_pointer && updates_memory(tested) && !tested->rules->displace));
}

/* A write to part of a register, or to some of the flags, may wait for the rest whatever the roles say. */
static bool may_serialise(const Slot *slot) {
    return slot_writes(slot) && slot->bank != BANK_MEMORY && !slot_is_movable(slot);
}

static bool take_turn(LoopWriter *writer, size_t turn, Numbering *numbers) {
    const TestedForm *const tested = writer->tested;
    bool has_any = false;
    for (size_t i = 0; i < tested->slot_count; i++) {
        Slot slot = tested->slots[i];
        if (!takes_turns(tested, &slot))
            continue;
        if (turn > 0 && !writer_has_room(writer, &slot))
            return false;
        if (slot.is_pointer && updates_memory(tested))
            slot.value += turn * CACHE_LINE;
        numbers->of[i] = writer_take(writer, &slot);
        has_any = true;
    }
    return has_any || turn == 0;
}

static size_t plan_loop(LoopSet *set, const TestedForm *tested, size_t instances_per_reset,
                        size_t *turn_count) {
    LoopWriter writer;
    Resets resets = {0};
    Numbering turns[MAX_TURNS + 1] = {0};
    writer_start(&writer, set, tested);
    writer.loop.is_throughput = true;
    for (size_t i = 0; i < tested->slot_count; i++) {
        const Slot *const slot = &tested->slots[i];
        if (!takes_turns(tested, slot))
            turns[0].of[i] = writer_take(&writer, slot);
        if (slot_needs_reset(tested, slot) || (instances_per_reset && may_serialise(slot)))
            resets_take(&resets, &writer, i);
    }
    size_t count = 0;
    for (; count < MAX_TURNS && take_turn(&writer, count, &turns[count]); count++)
        turns[count + 1] = turns[count];
    const size_t least = updates_memory(tested) ? MIN_UPDATES : MIN_INSTANCES;
    for (size_t instance = 0; count && (instance < least || instance % count != 0); instance++) {
        const Numbering *const numbers = &turns[instance % count];
        const bool is_due = instances_per_reset && instance % instances_per_reset == 0;
        for (size_t i = 0; i < tested->slot_count; i++) {
            const Slot *const slot = &tested->slots[i];
            /* One move between microcoded instances takes a whole cycle, and so do several. */
            if (slot_needs_reset(tested, slot) && takes_turns(tested, slot))
                for (size_t turn = 0; instance % count == 0 && turn < count; turn++)
                    resets_add(&resets, &writer, i, turns[turn].of[i]);
            else if (slot_needs_reset(tested, slot) || (is_due && may_serialise(slot)))
                resets_add(&resets, &writer, i, numbers->of[i]);
        }
        writer_add_instance(&writer, numbers,
                            updates_memory(tested) ? instance : place_of_load(tested, instance));
    }
    *turn_count = count;
    return writer_finish(&writer);
}

Throughput throughput_plan(LoopSet *set, const TestedForm *tested) {
    Throughput throughput = {.loops = {NO_LOOP, NO_LOOP, NO_LOOP}};
    throughput.loops[THROUGHPUT_PLAIN] = plan_loop(set, tested, 0, &throughput.turns);
    bool is_serialised = false;
    for (size_t i = 0; i < tested->slot_count; i++)
        is_serialised |= may_serialise(&tested->slots[i]);
    if (is_serialised) {
        size_t turns = 0;
        throughput.loops[THROUGHPUT_RESET_SOMETIMES] = plan_loop(set, tested, INSTANCES_PER_RESET, &turns);
        throughput.loops[THROUGHPUT_RESET_ALWAYS] = plan_loop(set, tested, 1, &turns);
    }
    return throughput;
}
