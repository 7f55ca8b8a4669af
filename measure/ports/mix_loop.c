#include "measure/ports/mix_loop.h"

#include "measure/sweep/writer.h"

#include <string.h>

enum { RARE_TURNS = 4, MAX_TURNS = 12 };
/* No load reads what the other form stores, and all stores go to one cache line. */
enum { STORE_OFFSET = 2048, UPDATE_OFFSET = STORE_OFFSET + 32 };

static const double SLACK = 1.25; /* on a latency, so that a late instance delays no other */
/* Faster forms that read their destination have too many chains at once for a real scheduler. */
static const double FASTEST_TIED = 0.45;
static const double FETCHED_BYTES = 24;  /* in a cycle; beyond that, the front end may be the limit */
static const double UPDATE_SPACING = 12; /* longer than it takes to forward a store */

static double longest_register_path(const Cost *cost) {
    double longest = 0;
    for (size_t i = 0; cost->paths && i < cost->paths->count; i++) {
        const LatencyPath *const path = &cost->paths->items[i];
        if (path->from.kind != END_ADDRESS && path->from.kind != END_MASK)
            longest = fmax(longest, path->cycles.max);
    }
    return longest;
}

static unsigned domain_of(const Slot *slot) {
    if (slot->bank == BANK_MEMORY || slot->is_pointer)
        return DOMAIN_MEMORY | (slot->bank == BANK_GENERAL && slot_writes(slot) ? DOMAIN_GENERAL : 0U);
    if (slot->bank == BANK_GENERAL || slot->bank == BANK_FLAGS)
        return slot->use == USE_DATA && slot->access != ACCESS_NONE ? DOMAIN_GENERAL : 0;
    return DOMAIN_VECTOR;
}

static UpperHalves upper_halves_of(const TestedForm *tested) {
    if (tested->frame.vectors == VECTORS_YMM || tested->frame.vectors == VECTORS_ZMM)
        return UPPER_HALVES_USED;
    const bool is_sse = tested->line.isa == ISA_X86_64 && tested->frame.vectors == VECTORS_BASE &&
                        tested->frame.uses_bank[BANK_VECTOR];
    return is_sse ? UPPER_HALVES_CLEAN : UPPER_HALVES_ANY;
}

/* Whatever may bring a second uop, a dependency or a change of the core's state counts against a blocker. */
static unsigned complexity_of(const TestedForm *tested, const Cost *cost, unsigned domains) {
    static const unsigned by_mode[] = {
        [VECTORS_XMM] = 0, [VECTORS_BASE] = 1, [VECTORS_YMM] = 2, [VECTORS_SVE] = 4, [VECTORS_ZMM] = 16};
    unsigned sum = by_mode[tested->frame.vectors] + (unsigned)fmin(longest_register_path(cost), 8) +
                   8 * (unsigned)__builtin_popcount(domains) + (domains & DOMAIN_MEMORY ? 8 : 0);
    /* An SSE form's AVX twin mixes with every form. */
    sum += upper_halves_of(tested) == UPPER_HALVES_CLEAN ? 4 : 0;
    for (const Slot *slot = tested->slots; slot < tested->slots + tested->slot_count; slot++)
        sum += (slot->access == ACCESS_READ_WRITE ? 4 : slot_reads(slot)) +
               (slot->bank == BANK_MASK || slot->bank == BANK_MMX ? 4U : 0);
    return sum;
}

FormTraits form_traits_of(const TestedForm *tested, const Cost *cost, size_t bytes) {
    FormTraits traits = {
        .rthroughput = cost->rthroughput.max,
        .domains = (tested->frame.uses_stack ? DOMAIN_MEMORY : 0U) |
                   (tested->source->memory & MEMORY_STORE ? DOMAIN_MEMORY | DOMAIN_STORE : 0U),
        .upper_halves = upper_halves_of(tested),
        .may_block = !tested->frame.uses_stack && (double)bytes <= FETCHED_BYTES * cost->rthroughput.max};
    bool can_mix = !tested->refusal && cost->status == STATUS_OK && figure_is_exact(cost->rthroughput);
    bool writes = false;
    traits.may_block &= tested->line.register_count > 0;
    const double latency = SLACK * longest_register_path(cost);
    for (const Slot *slot = tested->slots; slot < tested->slots + tested->slot_count; slot++) {
        const bool is_updated = slot->access == ACCESS_READ_WRITE;
        can_mix &= !slot_needs_reset(tested, slot);
        writes |= slot_writes(slot);
        traits.domains |= domain_of(slot);
        traits.may_block &= slot_is_register(slot)
                                ? slot_is_movable(slot) && !(slot->is_pointer && slot_writes(slot))
                                : !is_updated;
        traits.may_block &= !is_updated || traits.rthroughput > FASTEST_TIED;
        if (is_updated)
            traits.spacing = fmax(traits.spacing, slot->bank == BANK_MEMORY ? UPDATE_SPACING
                                                  : slot_is_movable(slot)   ? latency / (double)RARE_TURNS
                                                                            : latency);
    }
    traits.may_need_no_port = !(traits.domains & DOMAIN_MEMORY) && (!writes || cost->latency.max == 0);
    traits.complexity = complexity_of(tested, cost, traits.domains) + (unsigned)bytes;
    traits.domains = traits.domains ? traits.domains : DOMAIN_GENERAL | DOMAIN_VECTOR;
    traits.rthroughput = can_mix ? traits.rthroughput : (double)NAN;
    return traits;
}

/* One form of a mix. Its written registers take turns, and each turn is one line. */
typedef struct {
    const TestedForm *tested;
    size_t count, turn_count, written;
    Numbering turns[MAX_TURNS];
    LoopLine lines[MAX_TURNS];
} MixSide;

static bool takes_turns(const Slot *slot) {
    return slot_is_movable(slot) && slot_writes(slot);
}

static uint8_t take_register(LoopWriter *writer, const TestedForm *tested, Slot slot) {
    const MemoryAccess access = tested->source->memory;
    if (slot.is_pointer && (access & MEMORY_STORE))
        slot.value += access & MEMORY_LOAD ? UPDATE_OFFSET : STORE_OFFSET;
    return writer_take(writer, &slot);
}

static void take_first_turn(LoopWriter *writer, MixSide *side) {
    for (size_t i = 0; side->count && i < side->tested->slot_count; i++)
        side->turns[0].of[i] = take_register(writer, side->tested, side->tested->slots[i]);
    side->turn_count = side->count > 0;
}

static bool take_next_turn(LoopWriter *writer, MixSide *side, size_t limit) {
    Numbering numbers = side->turns[0];
    bool has_any = false;
    for (size_t i = 0; side->count && side->turn_count < limit && i < side->tested->slot_count; i++) {
        const Slot *const slot = &side->tested->slots[i];
        if (!takes_turns(slot))
            continue;
        if (!writer_has_room(writer, slot))
            return false;
        numbers.of[i] = take_register(writer, side->tested, *slot);
        has_any = true;
    }
    if (has_any)
        side->turns[side->turn_count++] = numbers;
    return has_any;
}

static void add_instance(LoopWriter *writer, MixSide *side) {
    LoopSet *const set = writer->set;
    const size_t turn = side->written % side->turn_count;
    if (side->written++ >= side->turn_count) {
        set->pool.arena.failed |= !ARRAY_PUSH(&set->lines, side->lines[turn]);
        return;
    }
    writer->tested = side->tested;
    writer_add_instance(writer, &side->turns[turn], place_of_load(side->tested, turn));
    if (!set->pool.arena.failed)
        side->lines[turn] = set->lines.items[set->lines.count - 1];
}

/* Its turns could leave no register for the other form. */
static bool is_wide(const TestedForm *tested) {
    size_t registers = 0;
    for (const Slot *slot = tested->slots; slot < tested->slots + tested->slot_count; slot++)
        registers += takes_turns(slot) ? slot->width : 0;
    return registers > 1;
}

static void widen_frame(LoopFrame *frame, const LoopFrame *other) {
    for (size_t bank = 0; bank < REGISTER_BANKS; bank++)
        frame->uses_bank[bank] |= other->uses_bank[bank];
    frame->vectors = other->vectors > frame->vectors ? other->vectors : frame->vectors;
    frame->setup = frame->setup ? frame->setup : other->setup;
}

size_t mix_loop_add(LoopSet *set, const TestedForm *forms, const Mix *mix) {
    MixSide first = {&forms[mix->forms[0]], .count = mix->counts[0]};
    MixSide second = {&forms[mix->forms[1]], .count = mix->counts[1]};
    LoopWriter writer;
    /* Only the second form may have fixed registers. */
    writer_start(&writer, set, second.tested);
    widen_frame(&writer.loop.frame, &first.tested->frame);
    writer.loop.accesses_memory |= first.tested->source->memory != MEMORY_NONE;
    writer.loop.is_throughput = true;
    writer.loop.is_brief = !mix->is_careful;
    take_first_turn(&writer, &second);
    /* A form has the same lines beside every blocker, so they are assembled once. */
    while (take_next_turn(&writer, &second, is_wide(second.tested) ? 1 : RARE_TURNS))
        continue;
    take_first_turn(&writer, &first);
    const size_t second_limit = second.count > 1 ? MAX_TURNS : RARE_TURNS;
    for (bool has_more = true; has_more;) {
        has_more = take_next_turn(&writer, &second, second_limit);
        has_more |= take_next_turn(&writer, &first, MAX_TURNS);
    }
    const size_t size = first.count + second.count,
                 groups = size && size < BODY_LINES ? BODY_LINES / size : 1;
    for (size_t line = 0; line < groups * size; line++)
        add_instance(&writer, (line + 1) * second.count / size > second.written ? &second : &first);
    writer.loop.instances = groups;
    return writer_finish(&writer);
}
