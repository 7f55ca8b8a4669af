#include "isa/variant.h"

#include "base/array.h"
#include "base/text.h"

typedef bool (*Condition)(const Instruction *line);

/* The first rule that fits decides. */
typedef struct {
    const char *variant;
    const char *opcodes; /* patterns */
    Condition holds;
} Rule;

static bool is_named(const Instruction *line, const char *patterns) {
    return text_matches_any(span_of(patterns), span_of(line->mnemonic));
}

static bool are_same(const Instruction *line, size_t left, size_t right) {
    return left < line->register_count && right < line->register_count &&
           register_same(&line->registers[left], &line->registers[right]);
}

static bool is_zero_at(const Instruction *line, size_t index) {
    return index < line->register_count && line->registers[index].is_zero;
}

static bool last_two_are_same(const Instruction *line) {
    return line->register_count >= 2 && are_same(line, line->register_count - 2, line->register_count - 1);
}

static bool first_two_are_same(const Instruction *line) {
    return are_same(line, 0, 1);
}

static bool last_register_is_zero(const Instruction *line) {
    return is_zero_at(line, line->register_count - 1);
}

static bool immediate_is_zero(const Instruction *line) {
    for (size_t i = 0; i < line->operand_count; i++) {
        if (line->operands[i].kind == OPERAND_IMMEDIATE)
            return line->operands[i].has_value && line->operands[i].value == 0;
    }
    return false;
}

/* The shift or extend of the last operand, or of its address. */
static const Operand *shift_of(const Instruction *line) {
    static const Operand none = {0};
    return line->operand_count ? &line->operands[line->operand_count - 1] : &none;
}

static bool is_shifted(const Instruction *line) {
    const ShiftKind kind = shift_of(line)->shift;
    return shift_of(line)->shift_amount != 0 || kind == SHIFT_LSR || kind == SHIFT_ASR || kind == SHIFT_ROR;
}

static bool is_plain_zero(const Instruction *line) {
    return immediate_is_zero(line) && !is_shifted(line);
}

static bool extends_byte(const Instruction *line) {
    return shift_of(line)->shift == SHIFT_UXTB;
}

static bool extends_less_than_word(const Instruction *line) {
    const ShiftKind kind = shift_of(line)->shift;
    return kind == SHIFT_UXTB || kind == SHIFT_UXTH || kind == SHIFT_SXTB || kind == SHIFT_SXTH;
}

static bool shifts_byte(const Instruction *line) {
    return extends_byte(line) && is_shifted(line);
}

static bool shifts_less_than_word(const Instruction *line) {
    return extends_less_than_word(line) && is_shifted(line);
}

/* With sp, a 32-bit extension of a word is written as none. */
static bool extends_word(const Instruction *line) {
    const ShiftKind kind = shift_of(line)->shift;
    return kind == SHIFT_UXTW || kind == SHIFT_NONE || kind == SHIFT_LSL;
}

static bool writes_its_governor(const Instruction *line) {
    return first_two_are_same(line) && line->registers[0].file == REGISTER_PREDICATE;
}

/* Anything but whole vectors, one, two or four of them. */
static bool has_pattern(const Instruction *line) {
    const unsigned factor = shift_of(line)->shift == SHIFT_MUL ? shift_of(line)->shift_amount : 1;
    return (factor != 1 && factor != 2 && factor != 4) ||
           (line->operand_count > 1 && !text_matches_any(span_of("all ALL #31"), line->operands[1].text));
}

static bool has_short_shift(const Instruction *line) {
    enum { LONGEST_FREE_SHIFT = 4 };
    return is_shifted(line) && shift_of(line)->shift == SHIFT_LSL &&
           shift_of(line)->shift_amount <= LONGEST_FREE_SHIFT;
}

static bool is_move(const Instruction *line) {
    return is_named(line, "mov") || (is_zero_at(line, 1) && !is_shifted(line));
}

static bool is_move_of_zero(const Instruction *line) {
    return is_move(line) && last_register_is_zero(line);
}

static bool is_vector_move(const Instruction *line) {
    return is_named(line, "mov mov.*") || last_two_are_same(line);
}

static bool has_no_addend(const Instruction *line) {
    return line->register_count == 3 || is_zero_at(line, 3);
}

static bool is_rotation(const Instruction *line) {
    return is_named(line, "ror") || last_two_are_same(line);
}

static const Rule AARCH64_RULES[] = {
    {"zero-idiom", "ORR[WX]rs", is_move_of_zero},
    {"move", "ORR[WX]rs", is_move},
    {"move", "ORRv8i8 ORRv16i8 ORR_ZZZ", is_vector_move},
    {"zero-idiom", "MOVZ[WX]i MOVID MOVIv*", is_plain_zero},
    {"zero-idiom", "FMOV[WX][HSD]r", last_register_is_zero},
    {"short-shift", "*[WX]rs", has_short_shift},
    {"shift,uxtb", "*[WX]rx", shifts_byte},
    {"shift,narrow", "*[WX]rx", shifts_less_than_word},
    {"shift", "*[WX]rs *[WX]rx *Xrx64 *ro[WX]", is_shifted},
    {"uxtb", "*[WX]rx", extends_byte},
    {"narrow", "*[WX]rx", extends_less_than_word},
    {"uxtw", "*[WX]rx", extends_word},
    {"same-predicate",
     "*_PPzZ* AND*_PPzPP BIC*_PPzPP EOR*_PPzPP NAND*_PPzPP NOR*_PPzPP OR[NR]*_PPzPP BRK*_PP* RDFFR*_PPz",
     writes_its_governor},
    {"pattern", "PTRUE_[BHSD] PTRUES_? INC?_XPiI DEC?_XPiI", has_pattern},
    {"multiply", "MADD[WX]rrr MSUB[WX]rrr [SU]MADDLrrr [SU]MSUBLrrr", has_no_addend},
    {"rotate", "EXTR[WX]rri", is_rotation},
    {NULL, NULL, NULL},
};

static bool is_masked(const Instruction *line) {
    return line->register_count && line->registers[line->register_count - 1].place == PLACE_MASK;
}

static const Rule RISCV_RULES[] = {{"masked", "*", is_masked}, {NULL, NULL, NULL}};

static bool is_locked(const Instruction *line) {
    return line->prefixes & PREFIX_LOCK && line->operand_count;
}

static bool is_repeated(const Instruction *line) {
    return line->prefixes & (PREFIX_REP | PREFIX_REPNE);
}

/* %ah and %al are one register, but do not cancel out. */
static bool sources_are_same(const Instruction *line) {
    return first_two_are_same(line) && line->registers[0].is_high_byte == line->registers[1].is_high_byte;
}

/* Haswell's short cut leaves out the accumulator. */
static bool adds_only_carry(const Instruction *line) {
    return immediate_is_zero(line) && line->register_count && line->registers[0].number != 0;
}

static bool tests_carry_and_zero(const Instruction *line) {
    return (line->mnemonic[0] == 'c' || line->mnemonic[0] == 's') &&
           is_named(line, "cmova cmova[wlq] cmovbe* cmovna cmovna[wlq] cmovnbe* seta setbe setna setnbe");
}

static bool has_complex_address(const Instruction *line) {
    if (line->operand_count == 0)
        return false;
    const Operand *const address = &line->operands[0];
    const bool has_displacement = address->value_text.size && !(address->has_value && address->value == 0);
    return address->shift_amount || (address->register_count == 2 && has_displacement);
}

static const Rule X86_RULES[] = {
    {"lock", "*", is_locked},
    {"rep", "MOVS[BWLQ] STOS[BWLQ] LODS[BWLQ] CMPS[BWLQ] SCAS[BWLQ] INS[BWL] OUTS[BWL]", is_repeated},
    {"zero-idiom",
     "XOR32rr XOR64rr SUB32rr SUB64rr *XORP[SD]*rr *ANDNP[SD]*rr *PXOR*rr *PANDN*rr *PSUB*rr *PCMPGT[BWDQ]rr "
     "VPCMPGT[BWDQ][YZ]*rr CMP8rr CMP16rr CMP32rr CMP64rr",
     sources_are_same},
    {"carry-only", "ADC??ri8 SBB??ri8", adds_only_carry},
    {"two-flags", "CMOV??r[rm] SETCC[rm]", tests_carry_and_zero},
    {"complex-address", "LEA*r", has_complex_address},
    {NULL, NULL, NULL},
};

static const Rule *const RULES[ISA_COUNT] = {
    [ISA_AARCH64] = AARCH64_RULES, [ISA_RISCV64] = RISCV_RULES, [ISA_X86_64] = X86_RULES};

_Static_assert(COUNT_OF(AARCH64_RULES) <= 32 && COUNT_OF(X86_RULES) <= 32,
               "a VariantMemo has a bit for each rule");

const char *variant_of(Span opcode, const Instruction *instruction) {
    for (const Rule *rule = RULES[instruction->isa]; rule->variant; rule++) {
        if (rule->holds(instruction) && text_matches_any(span_of(rule->opcodes), opcode))
            return rule->variant;
    }
    return "";
}

/* Trying every rule's patterns costs ten times as much as variant_of, so it waits for a few lines. */
const char *variant_by_memo(VariantMemo *memo, const char *opcode, const Instruction *instruction) {
    enum { USES_BEFORE_MEMO = 8 };
    const Rule *rule = RULES[instruction->isa];
    if (memo->uses < USES_BEFORE_MEMO) {
        memo->uses++;
        for (size_t i = 0; memo->uses == USES_BEFORE_MEMO && rule[i].variant; i++)
            memo->rules |= (uint32_t)text_matches_any(span_of(rule[i].opcodes), span_of(opcode)) << i;
        return variant_of(span_of(opcode), instruction);
    }
    for (uint32_t rules = memo->rules; rules; rule++, rules >>= 1) {
        if (rules & 1 && rule->holds(instruction))
            return rule->variant;
    }
    return "";
}
