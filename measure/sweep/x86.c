/* x86-64 loops. r15 counts the iterations. */
#include "base/text.h"
#include "measure/sweep/dialect.h"

#include <stdio.h>

enum { RAX = 0, RDX = 2, RBX = 3, RSP = 4, RDI = 7, R14 = 14, R15 = 15, LOW_REGISTERS = 16 };

/* What runs beside the instructions on vector and mask registers. A size suffix may follow. */
static const char *const GENERAL_COMPUTATION =
    "adc add and cmp dec div idiv imul inc lea mov mul neg nop not or sbb sub test xor xadd xchg movabs "
    "movbe "
    "movs[bwl][wlq] movz[bw][wlq] movnti movrs cmov* set[abceglnopsz] set[abglnp]? setzu* imulzu ccmp* "
    "ctest* "
    "cfcmov* "
    "rcl rcr rol ror rorx sar sarx shl shld shlx shr shrd shrx bsf bsr bswap bt btc btr bts "
    "adcx adox andn bextr blc* bls* bzhi crc32 lzcnt mulx pdep pext popcnt t1mskc tzcnt tzmsk "
    "cmpxchg cmpxchg8b cmpxchg16b cmp*xadd aadd aand aor axor cbtw cltd cltq cqto cwtd cwtl "
    "clc cld cmc lahf sahf stc push pop pushf cmps lods movs scas stos xlat "
    "*cvt*2*si vcvt*2*sis [lms]fence endbr32 endbr64 pause prefetch* emms femms stmxcsr vstmxcsr vzeroall "
    "vzeroupper";

static const char *const STRING_MNEMONICS = "cmps[bwlq] lods[bwlq] movs[bwlq] scas[bwlq] stos[bwlq]";

static bool has_register(const Instruction *line, RegisterFile file) {
    for (size_t i = 0; i < line->register_count; i++)
        if (line->registers[i].file == file)
            return true;
    return false;
}

static bool is_general_computation(Span mnemonic) {
    return text_matches_any(span_of(GENERAL_COMPUTATION), mnemonic) ||
           (text_matches_any(span_of("*[bwlq]"), mnemonic) &&
            text_matches_any(span_of(GENERAL_COMPUTATION), span_before(mnemonic, mnemonic.size - 1)));
}

static const char *refusal(const Instruction *line) {
    const Span mnemonic = span_of(line->mnemonic);
    const bool is_vector = has_register(line, REGISTER_VECTOR) || has_register(line, REGISTER_MMX) ||
                           has_register(line, REGISTER_MASK);
    if (text_matches_any(span_of("j* call* ret* loop* ljmp* lcall* lret*"), mnemonic))
        return REFUSAL_BRANCH;
    if (text_matches_any(span_of("f[2abcdfilmnprstuxy]*"), mnemonic) && !is_vector &&
        !text_matches_any(span_of("fx[rs]* fs"), mnemonic))
        return "loops do not keep the x87 stack";
    if (is_vector ? text_matches_any(span_of("loadiwkey aes*kl"), mnemonic)
                  : !is_general_computation(mnemonic))
        return REFUSAL_NOT_COMPUTATION;
    if (line->prefixes & (PREFIX_REP | PREFIX_REPNE))
        return "its cost depends on the count of repeats";
    for (const Operand *operand = line->operands; operand < line->operands + line->operand_count; operand++)
        if (operand->kind == OPERAND_MEMORY && operand->register_count == 0)
            return "it has an absolute address";
    return NULL;
}

/* Loops use the low 16 vector registers, so a form that needs a high one to be EVEX has to say so. Aligned
 * accesses need an address without a displacement. */
static void normalise(const Instruction *line, Buffer *text) {
    bool has_high = false;
    for (size_t i = 0; i < line->register_count; i++)
        has_high |= line->registers[i].file == REGISTER_VECTOR && line->registers[i].number >= LOW_REGISTERS;
    if (has_high && !(line->prefixes & PREFIX_EVEX))
        buffer_add_text(text, "{evex} ");
    Span displacement = span_before(line->text, 0);
    for (const Operand *operand = line->operands; operand < line->operands + line->operand_count; operand++)
        if (operand->kind == OPERAND_MEMORY && operand->register_count && operand->value_text.size &&
            !span_starts(span_of(line->mnemonic), "lea"))
            displacement = operand->value_text;
    dialect_replace(line->text, displacement, "", text);
}

static size_t implicit_slot(const Subject *subject, uint8_t number) {
    for (size_t i = 0; i < subject->slot_count; i++) {
        const Slot *const slot = &subject->slots[i];
        if (!slot->is_named && slot->bank == BANK_GENERAL && slot->number == number)
            return i;
    }
    return NO_SLOT;
}

static void set_implicit(Subject *subject, uint8_t number, bool is_pointer) {
    const size_t index = implicit_slot(subject, number);
    if (index == NO_SLOT)
        return;
    subject->slots[index].value = 0;
    subject->slots[index].is_pointer = is_pointer;
    subject->slots[index].use = is_pointer ? USE_BASE : USE_DATA;
}

static void describe_division(Subject *subject) {
    const unsigned bits = subject_is(subject, "*b")   ? 8
                          : subject_is(subject, "*w") ? 16
                          : subject_is(subject, "*l") ? 32
                                                      : 64;
    dialect_use_quotient(subject, bits, implicit_slot(subject, RAX));
    set_implicit(subject, RDX, false);
    /* It leaves the flags undefined, so a path to them would mean nothing. */
    const size_t flags = subject_find(subject, BANK_FLAGS, USE_DATA);
    if (flags != NO_SLOT)
        subject->slots[flags].access = ACCESS_NONE;
}

/* Masked moves and gathers do the most work with every lane on. A gather then clears its mask. */
static void describe_mask(Subject *subject) {
    const bool is_gather = subject_is(subject, "v*gather* v*scatter*");
    size_t mask = subject_find(subject, BANK_MASK, USE_MASK);
    if (mask == NO_SLOT)
        mask = dialect_slot_at(subject, is_gather || subject_is(subject, "*maskmovq *maskmovdqu") ? 0 : 1);
    if (subject_is(subject, "vpmaskmovq"))
        mask = dialect_slot_at(subject, 1);
    if (mask == NO_SLOT)
        return;
    subject->slots[mask].value = UINT64_MAX;
    subject->slots[mask].is_consumed = is_gather;
    subject->values = is_gather
                          ? "every lane enabled, by a move for each instance that is part of the figures"
                          : "every lane enabled";
}

/* A write to 8 or 16 bits keeps the rest, and on most cores waits for it; the chain shows whether it does.
 * LLVM also leaves out that cmpxchg reads its destination. */
static void describe_partial_writes(Subject *subject) {
    for (size_t i = 0; i < subject->line.register_count; i++) {
        const Register *const reg = &subject->line.registers[i];
        if (reg->file != REGISTER_GENERAL || (reg->bits >= 32 && !subject_is(subject, "cmpxchg*")) ||
            subject->slot_of[i] == NO_SLOT)
            continue;
        Slot *const slot = &subject->slots[subject->slot_of[i]];
        if (slot->access == ACCESS_WRITE) {
            slot->access = ACCESS_READ_WRITE;
            snprintf(slot->from, END_SIZE, "%u", reg->operand);
        }
    }
}

static void describe(Subject *subject) {
    if (subject->uses_stack)
        subject->free[BANK_GENERAL] &= ~(1U << R14);
    if (subject_is(subject, "div[bwlq] idiv[bwlq]"))
        describe_division(subject);
    else if (subject_is(subject, "*div* *sqrt* *rcp* vgetexp* vgetmant*"))
        dialect_use_fractions(subject, subject_is(subject, "*bf16")    ? ELEMENT_BF16
                                       : subject_is(subject, "*[ps]h") ? ELEMENT_16
                                       : subject_is(subject, "*[ps]d") ? ELEMENT_64
                                                                       : ELEMENT_32);
    else if (subject_is(subject, "pdep[lq] pext[lq]")) {
        dialect_fill(subject, BANK_GENERAL, subject->memory_value = UINT64_MAX / 3);
        subject->values = "every second bit set, in the source and the mask";
    } else if (subject_is(subject, "v*gather* v*scatter* *maskmov*"))
        describe_mask(subject);
    if (subject_is(subject, "maskmov* vmaskmovdqu"))
        set_implicit(subject, RDI, true);
    if (subject_is(subject, "xlat*"))
        set_implicit(subject, RBX, true);
    for (Slot *slot = subject->slots; slot < subject->slots + subject->slot_count; slot++) {
        slot->is_pinned = slot->is_pointer && subject_is(subject, STRING_MNEMONICS);
        /* These have no address to load from again, or store past the cache. */
        if (slot->bank == BANK_MEMORY && (subject_is(subject, STRING_MNEMONICS) ||
                                          subject_is(subject, "maskmov* vmaskmovdqu xlat* *movnt*")))
            slot->access = ACCESS_NONE;
    }
    describe_partial_writes(subject);
}

/* Everything round an instruction is in that instruction's own encoding and width, so that no loop mixes SSE
 * with AVX or wakes a wider unit than it measures. */
typedef enum { FLAVOUR_SSE, FLAVOUR_XMM, FLAVOUR_YMM, FLAVOUR_ZMM, FLAVOUR_COUNT } Flavour;

static Flavour flavour_of(const Subject *subject) {
    unsigned bits = 0;
    for (size_t i = 0; i < subject->line.register_count; i++)
        if (subject->line.registers[i].file == REGISTER_VECTOR && subject->line.registers[i].bits > bits)
            bits = subject->line.registers[i].bits;
    return bits == 512                 ? FLAVOUR_ZMM
           : bits == 256               ? FLAVOUR_YMM
           : subject_is(subject, "v*") ? FLAVOUR_XMM
                                       : FLAVOUR_SSE;
}

/* Cores rename the flags in groups, so the helper must read one that the instruction writes. */
static const char *flag_reader(const Subject *subject) {
    if (subject_is(subject, "adox*"))
        return "seto %dl";
    return subject_is(subject, "adcx* bt* r[co][lr]* mul* imul* clc cmc stc") ? "setb %dl" : "sete %dl";
}

/* Flags are set with cmp, since test takes two cycles on Golden Cove. */
static const char *helper(const Subject *subject, Helper wanted, const Slot *slot) {
    static const char *const vector[HELPER_WRAP + 1][FLAVOUR_COUNT] = {
        [HELPER_TO_GENERAL] = {"movq %xmm1, %rdx", "vmovq %xmm1, %rdx", "vmovq %xmm1, %rdx",
                               "vmovq %xmm1, %rdx"},
        [HELPER_FROM_GENERAL] = {"movq %rcx, %xmm2", "vmovq %rcx, %xmm2", "vmovq %rcx, %xmm2",
                                 "vmovq %rcx, %xmm2"},
        [HELPER_COPY] = {"movaps %xmm1, %xmm2", "vmovaps %xmm1, %xmm2", "vmovaps %ymm1, %ymm2",
                         "vmovaps %zmm1, %zmm2"},
        [HELPER_XOR] = {"xorps %xmm1, %xmm2", "vxorps %xmm1, %xmm2, %xmm2", "vxorps %ymm1, %ymm2, %ymm2",
                        "vpxord %zmm1, %zmm2, %zmm2"}};
    static const char *const others[BANK_COUNT][HELPER_WRAP + 1] = {
        [BANK_GENERAL] = {[HELPER_COPY] = "movq %rcx, %rdx",
                          [HELPER_AND] = "andq %rcx, %rdx",
                          [HELPER_XOR] = "xorq %rcx, %rdx",
                          [HELPER_WRAP] = "andq $-32768, %rdx"},
        [BANK_MASK] = {"kmovq %k1, %rdx", "kmovq %rcx, %k2", "kmovq %k1, %k2",
                       [HELPER_XOR] = "kxorq %k1, %k2, %k2"},
        [BANK_MMX] = {"movq %mm1, %rdx", "movq %rcx, %mm2", "movq %mm1, %mm2",
                      [HELPER_XOR] = "pxor %mm1, %mm2"},
        [BANK_FLAGS] = {NULL, "cmpq %rcx, %r15", "xorl %edx, %edx"},
        [BANK_MEMORY] = {"movzbl (%rcx), %edx"}};
    if (slot->bank == BANK_FLAGS && wanted == HELPER_TO_GENERAL)
        return flag_reader(subject);
    return slot->bank == BANK_VECTOR ? vector[wanted][flavour_of(subject)] : others[slot->bank][wanted];
}

/* Close together, since cores commit two stores at once only to one cache line. */
static void displace(Buffer *line, size_t place) {
    char displacement[24];
    Buffer moved = {0};
    const Span text = buffer_span(line);
    snprintf(displacement, sizeof displacement, "%zu", place * (span_contains(text, "cmpxchg16b") ? 16 : 8));
    dialect_replace(text, span_before(span_from(text, span_find(text, "(")), 0), displacement, &moved);
    moved.failed |= line->failed;
    buffer_release(line);
    *line = moved;
}

static const char *const GENERAL_NAMES[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14"};

static void count_down(const Subject *subject, Buffer *text) {
    if (subject->uses_stack)
        buffer_add_text(text, "leaq -4096(%r14), %rsp\n");
    buffer_add_text(text, "decq %r15\n");
}

/* While registers are loaded and stored, r15 points to the State. */
static void enter(const Subject *subject, Buffer *text) {
    static const char *const vector_loads[FLAVOUR_COUNT] = {
        "movddup ?(%r15), %xmm@\n", "vmovddup ?(%r15), %xmm@\n", "vbroadcastsd ?(%r15), %ymm@\n",
        "vbroadcastsd ?(%r15), %zmm@\n"};
    buffer_add_text(text, "pushq %rbx\npushq %rbp\npushq %r12\npushq %r13\npushq %r14\npushq %r15\n"
                          "pushq %rdi\npushq %rsi\nmovq %rdi, %r15\n");
    dialect_each_register(subject, BANK_VECTOR, vector_loads[flavour_of(subject)], text);
    dialect_each_register(subject, BANK_MASK, "kmovq ?(%r15), %k@\n", text);
    dialect_each_register(subject, BANK_MMX, "movq ?(%r15), %mm@\n", text);
    dialect_each_register(subject, BANK_GENERAL, "movq ?(%r15), %~\n", text);
    buffer_add_text(text, "popq %r15\n");
    if (subject->uses_stack)
        buffer_add_text(text, "movq %rsp, %r14\nleaq -4096(%r14), %rsp\n");
}

static void leave(const Subject *subject, Buffer *text) {
    if (subject->uses_stack)
        buffer_add_text(text, "movq %r14, %rsp\n");
    buffer_add_text(text, "popq %r15\n");
    dialect_each_register(subject, BANK_GENERAL, "movq %~, ?(%r15)\n", text);
    dialect_each_register(
        subject, BANK_VECTOR,
        flavour_of(subject) == FLAVOUR_SSE ? "movq %xmm@, ?(%r15)\n" : "vmovq %xmm@, ?(%r15)\n", text);
    if (subject_uses(subject, BANK_MMX) || subject_is(subject, "cvtpi2p*"))
        buffer_add_text(text, "emms\n");
    if (flavour_of(subject) != FLAVOUR_SSE)
        buffer_add_text(text, "vzeroupper\n");
    buffer_add_text(text, "popq %r15\npopq %r14\npopq %r13\npopq %r12\npopq %rbp\npopq %rbx\nretq\n");
}

static void branch_back(size_t distance, Buffer *code) {
    enum { JNE_SIZE = 6 };
    buffer_add_text(code, "\x0f\x85");
    dialect_add_word(0U - (uint32_t)(distance + JNE_SIZE), code);
}

const Dialect x86_dialect = {
    .free = {[BANK_GENERAL] = 0xffffU & ~(1U << RSP | 1U << R15),
             [BANK_VECTOR] = 0xffff,
             [BANK_MASK] = 0xfe,
             [BANK_MMX] = 0xff},
    .general_names = GENERAL_NAMES,
    .address_only = "lea[wlq] nop*",
    .refusal = refusal,
    .normalise = normalise,
    .describe = describe,
    .helper = helper,
    .displace = displace,
    .enter = enter,
    .count_down = count_down,
    .leave = leave,
    .branch_back = branch_back,
};
