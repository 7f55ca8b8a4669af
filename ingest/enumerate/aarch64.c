#include "base/text.h"
#include "ingest/enumerate/recipe.h"

static bool choose_targets(const TextList *features, Arena *arena, Targets *targets) {
    (void)features;
    (void)arena;
    *targets = (Targets){.everything = {ISA_AARCH64, "neoverse-v2", "+all", NULL},
                         .baseline = {ISA_AARCH64, "generic", "-el3,-el2vmsa,-v8a", NULL},
                         .decoder_count = 1};
    targets->decoders[0] = targets->everything;
    return true;
}

static bool add_word(uint32_t word, Encodings *encodings) {
    return ARRAY_PUSH(encodings, encoding_of_word(word, 4));
}

/* Random words, with more of them where encodings are sparse. */
static const struct {
    uint32_t fixed;
    uint32_t random;
    size_t count;
} SEED_AREAS[] = {
    {0x00000000, 0xffffffff, 12000},                              /* anything */
    {0x04000000, 0xe1ffffff, 6000},                               /* SVE */
    {0xc0000000, 0x01ffffe0, 6000},                               /* SME2 */
    {0xc0000000, 0x00cfc7e0, 1500},                               /* SME moves and lookups */
    {0xc0000000, 0x004f8001, 200},                                /* zero */
    {0xe1000000, 0x003f8060, 100},                                /* ZA and ZT loads and stores */
    {0xd4000000, 0x00e0003f, 200},                                /* exceptions */
    {0xd5000000, 0x007fffff, 300},                                /* system */
    {0xd503201f, 0x00001fe0, 500},                                /* hints and barriers */
    {0xd500401f, 0x00070fe0, 100},                                /* flags and state */
    {0xd61f03e0, 0x01e00c1f, 1000},                               /* branches to a register, returns */
    {0xdac103e0, 0x0000fc1e, 600},                                /* pointer authentication */
    {0xd508779f, 0x00000060, 20},                                 /* the guarded control stack */
    {0xd91f0c00, 0x000013ff, 10},    {0xd50e7000, 0x0000001f, 2}, /* apas */
    {0xd5800000, 0x001e03ff, 40},                                 /* tchange */
    {0xd4e00000, 0x00020fe0, 4},                                  /* tenter */
    {0xf83f9000, 0x000043e6, 10},                                 /* 64-byte loads and stores */
    {0x04bf5800, 0x000007ff, 2},                                  /* rdsvl, which llvm-exegesis refuses */
    {0x052a3800, 0x0001000f, 10},                                 /* pmov */
    {0x80c00008, 0x213e03d7, 100},                                /* quarter-tile products */
    {0xc1b8e000, 0x0007039c, 40},                                 /* rounding of four vectors */
    {0x25289000, 0x00070e20, 100},                                /* the first-fault register */
};

static bool add_seeds(size_t decoder, Encodings *seeds) {
    (void)decoder;
    uint64_t state = 1;
    bool added = true;
    for (size_t area = 0; area < COUNT_OF(SEED_AREAS); area++) {
        for (size_t i = 0; added && i < SEED_AREAS[area].count; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            added =
                add_word(SEED_AREAS[area].fixed | ((uint32_t)(state >> 32) & SEED_AREAS[area].random), seeds);
        }
    }
    return added;
}

static uint32_t with_field(uint32_t word, unsigned low_bit, unsigned width, uint32_t value) {
    const uint32_t mask = ((1U << width) - 1) << low_bit;
    return (word & ~mask) | (value << low_bit & mask);
}

enum { RD = 0, RN = 5, RA = 10, RM = 16, ZERO = 31 };

/* Aliases and variants hang on registers that are the same or zero, and on fields that are zero. */
static bool add_special_cases(uint32_t word, Encodings *neighbours) {
    const uint32_t unshifted = with_field(word, RA, 6, 0);
    const uint32_t last_bit = word >> 31 ? 63 : 31;
    const uint32_t cases[] = {
        with_field(word, RD, 5, ZERO),
        with_field(word, RN, 5, ZERO),
        with_field(word, RA, 5, ZERO),
        with_field(word, RM, 5, ZERO),
        with_field(with_field(word, RM, 5, ZERO), RN, 5, ZERO),
        with_field(word, RM, 5, word >> RN),
        with_field(word, RA, 3, 0),
        with_field(word, RA, 6, 6 << 3),
        with_field(word, RA, 6, 2 << 3),
        unshifted,
        with_field(unshifted, 22, 2, 0),
        with_field(with_field(word, RA, 6, 2), 22, 2, 0),
        with_field(word, RA, 12, 0),
        with_field(word, RN, 18, 0),
        with_field(with_field(word, RN, 5, 0), RM, 3, 0),
        with_field(word, RA, 6, last_bit),
        with_field(word, RM, 6, (word >> RA & 63) + 1),
        with_field(with_field(word, RM, 6, 0), RA, 6, 7),
    };
    bool added = true;
    for (size_t i = 0; added && i < COUNT_OF(cases); i++)
        added = add_word(cases[i], neighbours);
    return added;
}

/* SVE's aliases hang on predicates or vectors that are the same. */
static bool add_ties(uint32_t word, bool has_vectors, Encodings *neighbours) {
    const unsigned width = has_vectors ? 5 : 4;
    const uint32_t same_sources = with_field(word, RM, width, word >> RN);
    return add_word(same_sources, neighbours) && add_word(with_field(word, RM, width, word), neighbours) &&
           add_word(with_field(word, RM, width, word >> RA), neighbours) &&
           add_word(with_field(same_sources, RA, 4, word >> RN), neighbours) &&
           add_word(with_field(word, RA, 4, word), neighbours);
}

static bool add_neighbours(const Sample *sample, const Instruction *line, Encodings *neighbours) {
    const uint32_t word = encoding_word(&sample->encoding);
    const uint32_t group = word >> 25 & 15;
    const bool is_sme = group == 0;
    const bool is_sve = group == 2;
    const bool is_integer = (group & 14) == 8 || (group & 7) == 5;
    /* Outside SME, the middle bits of a register field seldom hold an opcode. */
    const uint32_t dull_bits = is_sme || line->register_count < 2 ? 0 : 0x1ce;
    bool added = true;
    for (unsigned bit = 0; added && bit < 32; bit++)
        added = dull_bits >> bit & 1 || add_word(word ^ 1U << bit, neighbours);
    const Span opcode = span_of(sample->opcode);
    if (is_integer || line->register_count < 2 ||
        text_matches_any(span_of("ORRv* FMOV* LD[A-Z][A-Z][A-Z]* DUP_* CPY_* LDR* STR*"), opcode))
        added = added && add_special_cases(word, neighbours);
    if (is_sve && text_matches_any(span_of("*_PP* ORR_* SEL_* EOR_*"), opcode))
        added = added && add_ties(word, line->register_count && line->registers[0].file == REGISTER_VECTOR,
                                  neighbours);
    return added;
}

static bool is_fixed(const Register *reg) {
    return reg->is_zero || reg->is_stack_pointer || reg->place == PLACE_SLICE || reg->file == REGISTER_TILE ||
           reg->file == REGISTER_SPECIAL || span_starts(reg->name, "pn");
}

/* Counts up from 0 in each file. A list keeps its stride, and SVE's must start at a multiple of its length.
 */
static void choose_registers(const Instruction *line, RegisterScheme scheme, uint8_t numbers[MAX_REGISTERS]) {
    enum { FILE_SIZE = 32, OTHER_START = 16 };
    unsigned next[REGISTER_SPECIAL + 1] = {0};
    for (size_t i = 0; i < line->register_count; i++) {
        const Register *const reg = &line->registers[i];
        const Operand *const operand = &line->operands[reg->operand];
        if (is_fixed(reg))
            continue;
        unsigned number = next[reg->file];
        if (reg->place == PLACE_LIST && i > operand->first_register)
            number = numbers[i - 1] +
                     (unsigned)(FILE_SIZE + reg->number - line->registers[i - 1].number) % FILE_SIZE;
        else if (first_mention(line, i) < i)
            number = numbers[first_mention(line, i)];
        else if (reg->place == PLACE_LIST && reg->bits == 0 && operand->register_count % 2 == 0)
            number =
                (number + operand->register_count - 1) / operand->register_count * operand->register_count;
        else if (scheme == REGISTERS_OTHER && i == 0)
            number = OTHER_START;
        numbers[i] = (uint8_t)(number % FILE_SIZE);
        next[reg->file] = number + 1 > next[reg->file] ? number + 1 : next[reg->file];
    }
}

static void guess_opcode(Span name, Buffer *opcode, Arena *arena, const char **variant_token) {
    (void)arena;
    (void)variant_token;
    static const char *const endings[] = {"_UNDEF", "_ZERO", "_PSEUDO"};
    static const char *const infixes[][2] = {{"_ZPZZ", "_ZPmZ"}, {"_ZPZI", "_ZPmI"}, {"_PSEUDO_", "_"}};
    if (text_matches_any(span_of("*[WX]rr"), name)) {
        buffer_format(opcode, "%.*ss", SPAN_ARGS(span_before(name, name.size - 1)));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (span_ends(name, endings[i]))
            name.size -= strlen(endings[i]);
    }
    Span before;
    Span after;
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (span_cut(name, infixes[i][0], &before, &after)) {
            buffer_format(opcode, "%.*s%s", SPAN_ARGS(before), infixes[i][1]);
            name = after;
        }
    }
    buffer_add(opcode, name);
}

/* Their operands decide which cores have them, or a sample would be a rare case of a common opcode. */
static const char *const PREFERRED_LINES[] = {"nop",
                                              "hint #6",
                                              "mrs x0, TPIDR_EL0",
                                              "msr TPIDR_EL0, x0",
                                              "dc zva, x0",
                                              "dmb ish",
                                              "dsb ish",
                                              "isb",
                                              "clrex",
                                              "msr DAIFSet, #2",
                                              "sysl x0, #0, c0, c0, #0",
                                              "b.ne #16",
                                              "bc.ne #16",
                                              "ret",
                                              "mov x0, x1",
                                              "mov w0, w1",
                                              "prfm pldl1keep, [x0, #16]",
                                              "prfm pldl1keep, [x0, x1]",
                                              "prfm pldl1keep, [x0, w1, uxtw]",
                                              "prfum pldl1keep, [x0, #1]",
                                              "prfm pldl1keep, #16",
                                              "add x0, x1, w2, sxtw",
                                              "add x0, x1, w2, sxtw #2",
                                              "add x0, x1, x2, lsl #7",
                                              "add w0, w1, w2, lsl #7",
                                              NULL};

static const Rewrite REWRITES[] = {
    {REGISTERS_USUAL, "16", NULL}, {REGISTERS_USUAL, "1", NULL},  {REGISTERS_USUAL, "0", NULL},
    {REGISTERS_USUAL, NULL, NULL}, {REGISTERS_OTHER, NULL, NULL},
};

const Recipe AARCH64_RECIPE = {.choose_targets = choose_targets,
                               .add_seeds = add_seeds,
                               .add_neighbours = add_neighbours,
                               .preferred_lines = PREFERRED_LINES,
                               .rewrites = REWRITES,
                               .rewrite_count = COUNT_OF(REWRITES),
                               .choose_registers = choose_registers,
                               .guess_opcode = guess_opcode};
