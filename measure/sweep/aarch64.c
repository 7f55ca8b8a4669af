/* AArch64 loops, for Linux and macOS. x16 points to the State and x17 counts the iterations; x18 and the
 * registers above it are left alone. */
#include "base/text.h"
#include "measure/sweep/dialect.h"

static const char *const BRANCHES = "b bl b.* bc.* br* blr* ret* eret* cb* tbz tbnz";
/* Among the lines that have a register. Failed pointer authentication, tags and exclusives trap or need
 * state; movprfx and the memory copies are parts of a sequence. */
static const char *const NOT_COMPUTATION =
    "mrs mrrs msr msrr sys* at dc ic tlbi* cfp cosp cpp dvp trcit apas gcs* gic* wfet wfit aut* ldra[ab] "
    "ldg ldgm stg stgm stgp stzg stzgm st2g stz2g ld64b st64b* stx[pr]* stlx[pr]* sttxr stltxr tstart ttest "
    "rcw* cpy[fpme]* set[gpme]* movprfx wrffr rdsvl addsvl addspl";

static const char *refusal(const Instruction *line) {
    const Span mnemonic = span_of(line->mnemonic);
    if (text_matches_any(span_of(BRANCHES), mnemonic) && !text_matches_any(span_of("brk*"), mnemonic))
        return REFUSAL_BRANCH;
    if (line->register_count ? text_matches_any(span_of(NOT_COMPUTATION), mnemonic)
                             : !text_matches_any(span_of("nop cfinv axflag xaflag"), mnemonic))
        return REFUSAL_NOT_COMPUTATION;
    bool has_address = false;
    for (const Register *reg = line->registers; reg < line->registers + line->register_count; reg++) {
        has_address |= reg->place == PLACE_BASE;
        if (reg->place == PLACE_BASE && reg->file == REGISTER_VECTOR && !span_is(mnemonic, "adr") &&
            span_contains(line->operands[reg->operand].text, ".s"))
            return "its addresses have only 32 bits";
    }
    return !has_address && text_matches_any(span_of("ldr* prfm"), mnemonic) ? "it loads from the code itself"
                                                                            : NULL;
}

/* An address stays at the start of the buffer, or moves on by a small aligned step. */
static void normalise(const Instruction *line, Buffer *text) {
    Span offset = span_before(line->text, 0);
    const char *replacement = "";
    const bool step_is_size =
        text_matches_any(span_of("ld[1234]* st[1234]* ldiapp stilp ldapr stlr"), span_of(line->mnemonic));
    for (size_t i = 0; i < line->operand_count; i++) {
        const Operand *const address = &line->operands[i];
        const Operand *const holder =
            address->writes_back && i + 1 < line->operand_count ? address + 1 : address;
        if (address->kind != OPERAND_MEMORY || !holder->has_value || (address->writes_back && step_is_size))
            continue;
        offset = holder->value_text;
        span_consume(&offset, "#");
        replacement = address->writes_back ? "16" : "0";
    }
    dialect_replace(line->text, offset, replacement, text);
}

/* Of the first operand: `s0`, `v0.4s` and `z0.s` all have 32. */
static unsigned element_bits(const Subject *subject) {
    const Span text = subject->line.operands[0].text;
    const char letter = text.data[span_contains(text, ".") ? text.size - 1 : 0];
    return letter == 'h' ? 16 : letter == 's' || letter == 'w' ? 32 : 64;
}

static void describe(Subject *subject) {
    const Instruction *const line = &subject->line;
    if (subject_is(subject, "fdiv* fsqrt frecp* frsqrt* flogb")) {
        const unsigned bits = element_bits(subject);
        dialect_use_fractions(subject, bits == 16 ? ELEMENT_16 : bits == 32 ? ELEMENT_32 : ELEMENT_64);
    } else if (subject_is(subject, "[su]div [su]divr"))
        dialect_use_quotient(
            subject, element_bits(subject),
            dialect_slot_at(subject, line->operand_count - (subject_is(subject, "*r") ? 1 : 2)));
    for (size_t i = 1; i < line->operand_count; i++)
        if (line->operands[i - 1].writes_back && dialect_slot_at(subject, i) != NO_SLOT)
            subject->slots[dialect_slot_at(subject, i)].value = 0;
}

static bool is_scalable(const Subject *subject) {
    for (const Register *reg = subject->line.registers;
         reg < subject->line.registers + subject->line.register_count; reg++)
        if (reg->file == REGISTER_VECTOR && span_starts(reg->name, "z"))
            return true;
    return false;
}

static const char *helper(const Subject *subject, Helper wanted, const Slot *slot) {
    static const char *const helpers[BANK_COUNT][HELPER_WRAP + 1] = {
        [BANK_GENERAL] = {[HELPER_COPY] = "mov x2, x1",
                          [HELPER_AND] = "and x2, x2, x1",
                          [HELPER_XOR] = "eor x2, x2, x1",
                          [HELPER_WRAP] = "and x2, x2, #-32768"},
        [BANK_VECTOR] = {"fmov x2, d1", "fmov d2, x1", "mov v2.16b, v1.16b",
                         [HELPER_XOR] = "eor v2.16b, v2.16b, v1.16b"},
        [BANK_MASK] = {"cntp x2, p1, p1.b", "whilelo p2.b, xzr, x1", "mov p2.b, p1.b"},
        [BANK_FLAGS] = {"cset x2, eq", "cmp x1, #0", "cmp x2, #0"},
        [BANK_MEMORY] = {"ldrb w2, [x1]"}};
    if (slot->bank == BANK_VECTOR && is_scalable(subject) && (wanted == HELPER_COPY || wanted == HELPER_XOR))
        return wanted == HELPER_COPY ? "mov z2.d, z1.d" : "eor z2.d, z2.d, z1.d";
    if (slot->bank == BANK_FLAGS && wanted == HELPER_TO_GENERAL && subject_is(subject, "cfinv"))
        return "cset x2, hs";
    return helpers[slot->bank][wanted];
}

static void enter(const Subject *subject, Buffer *text) {
    buffer_add_text(text, "stp d8, d9, [sp, #-64]!\nstp d10, d11, [sp, #16]\nstp d12, d13, [sp, #32]\n"
                          "stp d14, d15, [sp, #48]\nmov x16, x0\nmov x17, x1\n");
    if (subject_is(subject, "ld[fn]f1* rdffr*"))
        buffer_add_text(text, "setffr\n");
    dialect_each_register(subject, BANK_VECTOR,
                          is_scalable(subject) ? "ldr d@, [x16, #?]\ndup z@.d, z@.d[0]\n"
                                               : "ldr d@, [x16, #?]\ndup v@.2d, v@.d[0]\n",
                          text);
    dialect_each_register(subject, BANK_MASK, "ptrue p@.b\n", text);
    dialect_each_register(subject, BANK_GENERAL, "ldr x@, [x16, #?]\n", text);
}

static void count_down(const Subject *subject, Buffer *text) {
    (void)subject;
    buffer_add_text(text, "sub x17, x17, #1\n");
}

static void leave(const Subject *subject, Buffer *text) {
    dialect_each_register(subject, BANK_GENERAL, "str x@, [x16, #?]\n", text);
    dialect_each_register(subject, BANK_VECTOR, "str d@, [x16, #?]\n", text);
    buffer_add_text(text, "ldp d14, d15, [sp, #48]\nldp d12, d13, [sp, #32]\nldp d10, d11, [sp, #16]\n"
                          "ldp d8, d9, [sp], #64\nret\n");
}

/* cbnz x17 */
static void branch_back(size_t distance, Buffer *code) {
    dialect_add_word(0xb5000011U | ((0U - (uint32_t)distance / 4) & 0x7ffffU) << 5, code);
}

const Dialect aarch64_dialect = {
    .free = {[BANK_GENERAL] = 0xffff, [BANK_VECTOR] = 0xffffffff, [BANK_MASK] = 0xffff},
    .address_only = "adr",
    .refusal = refusal,
    .normalise = normalise,
    .describe = describe,
    .helper = helper,
    .enter = enter,
    .count_down = count_down,
    .leave = leave,
    .branch_back = branch_back,
};
