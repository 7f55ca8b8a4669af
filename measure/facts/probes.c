#include "measure/facts/probes.h"

#include "measure/sweep/writer.h"

enum { MAX_PAIRS = 4, MAX_MOVES = 2, MAX_CHAINS_IN_MEMORY = 5, TURNS = 4, JUMP_SPACING = 32, JUMPS = 16 };

typedef struct {
    const char *first, *second; /* a branch is never taken */
    const char *opcodes;
} PairProbe;

typedef struct {
    const char *with, *without; /* a chain through two operations, and two moves between them or none */
    const char *opcodes;
} MoveProbe;

typedef struct {
    FactKind kind;
    const char *chain;
    VectorMode vectors;
} MemoryProbe;

typedef struct {
    Bank second_bank; /* beside the general registers */
    /* Operations that wait for nothing. They read register 1, which is a pointer, and write register 2. */
    const char *integer, *vector, *load;
    uint8_t pointer, first_result;
    uint8_t large; /* starts far from 0; the other registers start at 0 */
    PairProbe pairs[MAX_PAIRS];
    MoveProbe moves[MAX_MOVES];
    MemoryProbe chains[MAX_CHAINS_IN_MEMORY];
    char jump[JUMP_SPACING]; /* machine code that jumps to its own end */
    const char *widest;      /* runs only where vectors have 512 bits */
} IsaProbes;

/* Bytes are forwarded, since some cores rename memory for wider accesses. On RISC-V they are in t1, since
 * the assembler would compress others with an extension that few cores have. */
static const IsaProbes PROBES[ISA_COUNT] = {
    [ISA_X86_64] =
        {.second_bank = BANK_VECTOR,
         .integer = "cmpq %rcx, %rdx",
         .vector = "movaps %xmm1, %xmm2",
         .load = "movl (%rcx), %edx",
         .pointer = 6,
         .first_result = 8,
         .large = 0,
         .pairs = {{"cmpq %rbx, %rax", "je 0", "CMP64rr CMP32rr + je jne"},
                   {"testq %rax, %rax", "je 0", "TEST64rr TEST32rr + je jne"},
                   {"subq %rbx, %rax", "je 0", "SUB64rr SUB32rr + je jne"},
                   {"decq %rax", "je 0", "DEC64r DEC32r + je jne"}},
         .moves = {{"movq %rax, %rcx\nxorq %rbx, %rcx\nmovq %rcx, %rax\nxorq %rbx, %rax\n",
                    "xorq %rbx, %rax\nxorq %rbx, %rax\n", "MOV64rr MOV32rr"},
                   {"movaps %xmm0, %xmm1\nxorps %xmm3, %xmm1\nmovaps %xmm1, %xmm0\nxorps %xmm3, %xmm0\n",
                    "xorps %xmm3, %xmm0\nxorps %xmm3, %xmm0\n", "MOVAPSrr VMOVAPSrr"}},
         .chains = {{FACT_FORWARD, .chain = "movb %al, (%rsi)\nmovzbl (%rsi), %eax\n"},
                    {FACT_VECTOR_FORWARD, .chain = "movaps %xmm0, (%rsi)\nmovaps (%rsi), %xmm0\n"},
                    {FACT_FAILED_FORWARD, .chain = "movb %al, (%rsi)\nmovq (%rsi), %rax\n"},
                    {FACT_MEMORY_UPDATE, .chain = "addb $1, (%rsi)\n"},
                    {FACT_WIDE_FORWARD, "vmovaps %ymm0, (%rsi)\nvmovaps (%rsi), %ymm0\n", VECTORS_YMM}},
         .jump = "\xeb\x1e",
         .widest = "vpaddd %zmm1, %zmm2, %zmm0\n"},
    [ISA_AARCH64] = {.second_bank = BANK_VECTOR,
                     .integer = "add x2, x1, x1",
                     .vector = "add v2.8b, v1.8b, v1.8b",
                     .load = "ldr w2, [x1]",
                     .pointer = 6,
                     .first_result = 8,
                     .large = 0,
                     .pairs = {{"cmp x0, x3", "b.eq #4", "SUBSXrs SUBSWrs + b.eq b.ne"},
                               {"ands x0, x0, x0", "b.eq #4", "ANDSXrs ANDSWrs + b.eq b.ne"}},
                     .moves = {{"mov x1, x0\neor x1, x1, x3\nmov x0, x1\neor x0, x0, x3\n",
                                "eor x0, x0, x3\neor x0, x0, x3\n", "ORRXrs/move"},
                               {"mov v1.16b, v0.16b\neor v1.16b, v1.16b, v3.16b\nmov v0.16b, v1.16b\neor "
                                "v0.16b, v0.16b, v3.16b\n",
                                "eor v0.16b, v0.16b, v3.16b\neor v0.16b, v0.16b, v3.16b\n", "ORRv16i8/move"}},
                     .chains = {{FACT_FORWARD, .chain = "strb w0, [x6]\nldrb w0, [x6]\n"},
                                {FACT_VECTOR_FORWARD, .chain = "str q0, [x6]\nldr q0, [x6]\n"},
                                {FACT_FAILED_FORWARD, .chain = "strb w0, [x6]\nldr x0, [x6]\n"}},
                     .jump = "\x08\x00\x00\x14"},
    [ISA_RISCV64] = {.second_bank = BANK_FLOAT,
                     .integer = "add x2, x1, x1",
                     .vector = "fmv.d f2, f1",
                     .load = "lw x2, 0(x1)",
                     .pointer = 10,
                     .first_result = 14,
                     .large = 11,
                     .pairs = {{"lui a1, 64", "addi a1, a1, 64", "LUI + addi"}},
                     .moves = {{"mv a2, a1\nxor a2, a2, a3\nmv a1, a2\nxor a1, a1, a3\n",
                                "xor a1, a1, a3\nxor a1, a1, a3\n", "C_MV"}},
                     .chains = {{FACT_FORWARD, .chain = "sb t1, 0(a0)\nlbu t1, 0(a0)\n"},
                                {FACT_VECTOR_FORWARD, .chain = "fsd f0, 0(a0)\nfld f0, 0(a0)\n"},
                                {FACT_FAILED_FORWARD, .chain = "sb t1, 0(a0)\nld t1, 0(a0)\n"}},
                     .jump = "\x6f\x00\x00\x02"},
};

/* No kind of unit limits all of these, and none has a nop, which some cores take two at a time. */
static const char *const WIDTH_PATTERNS[] = {"IVIL", "IVL", "IIL"};
/* The pair 1 and 2, together and apart, among enough else for the width to be the limit. */
static const char *const PAIR_PATTERNS[] = {"12VILVILVIL", "1V2ILVILVIL"};

static void add_loop(Isa isa, LoopSet *set, Buffer *text, TimedLoop loop) {
    const IsaProbes *const probes = &PROBES[isa];
    loop.frame.isa = isa;
    loop.frame.uses_bank[probes->second_bank] = true;
    loop.start.pointers[BANK_GENERAL] = 1U << probes->pointer;
    loop.start.values[BANK_GENERAL][probes->large] = UINT64_MAX / 3;
    loop.body = loop_set_add_lines(set, text, NULL);
    loop.unroll = loop.body.count ? BODY_LINES / loop.body.count : loop.unroll;
    loop_set_add(set, loop);
}

static void add_chain(Isa isa, LoopSet *set, const char *lines, VectorMode vectors) {
    Buffer text = {0};
    buffer_add_text(&text, lines);
    add_loop(isa, set, &text, (TimedLoop){.frame.vectors = vectors});
}

/* The timing is that of one copy of the pattern. */
static void add_pattern(Isa isa, LoopSet *set, const char *pattern, const PairProbe *pair) {
    const IsaProbes *const probes = &PROBES[isa];
    Buffer text = {0};
    size_t turn = 0;
    for (size_t copy = 0; copy < TURNS; copy++)
        for (const char *c = pattern; *c; c++) {
            const char *const line = *c == 'I' ? probes->integer : *c == 'V' ? probes->vector : probes->load;
            if (pair && (*c == '1' || *c == '2'))
                buffer_add_text(&text, *c == '1' ? pair->first : pair->second);
            else
                renumber_pattern(isa, line, probes->pointer, (uint8_t)(probes->first_result + turn++ % TURNS),
                                 &text);
            buffer_add_char(&text, '\n');
        }
    add_loop(isa, set, &text,
             (TimedLoop){.instances = TURNS, .is_throughput = true, .accesses_memory = true});
}

void fact_probes_add(Isa isa, LoopSet *set) {
    const IsaProbes *const probes = &PROBES[isa];
    for (size_t i = 0; i < COUNT_OF(WIDTH_PATTERNS); i++)
        add_pattern(isa, set, WIDTH_PATTERNS[i], NULL);
    for (size_t i = 0; i < MAX_PAIRS && probes->pairs[i].first; i++)
        for (size_t k = 0; k < COUNT_OF(PAIR_PATTERNS); k++)
            add_pattern(isa, set, PAIR_PATTERNS[k], &probes->pairs[i]);
    for (size_t i = 0; i < MAX_MOVES && probes->moves[i].with; i++) {
        add_chain(isa, set, probes->moves[i].with, VECTORS_BASE);
        add_chain(isa, set, probes->moves[i].without, VECTORS_BASE);
    }
    add_loop(isa, set, &(Buffer){0}, (TimedLoop){0});
    add_loop(isa, set, &(Buffer){0}, (TimedLoop){.code = {probes->jump, JUMP_SPACING}, .unroll = JUMPS});
    for (size_t i = 0; i < MAX_CHAINS_IN_MEMORY && probes->chains[i].chain; i++)
        add_chain(isa, set, probes->chains[i].chain, probes->chains[i].vectors);
    if (probes->widest)
        add_chain(isa, set, probes->widest, VECTORS_ZMM);
}

/* The reader goes through the timings in the order in which the loops were added. */
static Measurement next_cycles(const LoopTiming **timing) {
    Measurement cycles;
    return timing_result((*timing)++, &cycles) == TIMING_STABLE ? cycles : (Measurement){NAN, NAN, 0};
}

static Measurement faster(Measurement one, Measurement other) {
    return isnan(one.value) || other.value > one.value ? other : one;
}

static Measurement verdict(double saving, double wanted, Measurement timing) {
    timing.value = isnan(saving + wanted) ? (double)NAN : saving > wanted;
    return timing;
}

/* A rate between two widths shows some other limit. */
static double read_width(const LoopTiming **timing, MeasuredFacts *facts) {
    Measurement width = {NAN, NAN, 0};
    for (size_t i = 0; i < COUNT_OF(WIDTH_PATTERNS); i++)
        width = faster(width, measurement_inverse((double)strlen(WIDTH_PATTERNS[i]), next_cycles(timing)));
    width = fact_rounded(width);
    width.value = width.value == round(width.value) ? width.value : (double)NAN;
    measured_facts_add(facts, FACT_ISSUE_WIDTH, width, NULL);
    return width.value;
}

void fact_probes_read(Isa isa, const LoopTiming *timings, MeasuredFacts *facts) {
    const IsaProbes *const probes = &PROBES[isa];
    const LoopTiming *timing = timings;
    const double width = read_width(&timing, facts);
    for (size_t i = 0; i < MAX_PAIRS && probes->pairs[i].first; i++) {
        const Measurement together = next_cycles(&timing), apart = next_cycles(&timing);
        /* Where the width is not the limit, a slot that is saved does not show. */
        const bool shows = apart.value * width < (double)strlen(PAIR_PATTERNS[1]) + 0.5;
        const double saved = shows ? (apart.value - together.value) * width : (double)NAN;
        measured_facts_add(facts, FACT_FUSES, verdict(saved, 0.5, together), probes->pairs[i].opcodes);
    }
    for (size_t i = 0; i < MAX_MOVES && probes->moves[i].with; i++) {
        const Measurement with = next_cycles(&timing), without = next_cycles(&timing);
        measured_facts_add(facts, FACT_ELIMINATES, verdict(without.value + 2 - with.value, 1, with),
                           probes->moves[i].opcodes);
    }
    const Measurement own = measurement_inverse(1, next_cycles(&timing));
    const Measurement jumps = measurement_inverse(1 + 1 / (double)JUMPS, next_cycles(&timing));
    measured_facts_add(facts, FACT_TAKEN_BRANCHES, fact_rounded(faster(own, jumps)), NULL);
    for (size_t i = 0; i < MAX_CHAINS_IN_MEMORY && probes->chains[i].chain; i++) {
        const Measurement cycles = fact_rounded(next_cycles(&timing));
        /* A chain so short was renamed, as Golden Cove does even to bytes, and says nothing of forwarding. */
        if (cycles.value >= 2)
            measured_facts_add(facts, probes->chains[i].kind, cycles, NULL);
    }
    /* The last two loops are those of 256 and of 512 bits. */
    if (probes->widest)
        measured_facts_add(facts, FACT_VECTOR_BITS,
                           measurement_exact(!timing[0].signal    ? 512
                                             : !timing[-1].signal ? 256
                                                                  : 128),
                           NULL);
}

bool facts_probe(LoopRunner *runner, Assembler assembler, MeasuredFacts *facts, Error *error) {
    LoopSet set = {0};
    fact_probes_add(runner->machine->isa, &set);
    LoopTiming *const timings = ARENA_NEW(&set.pool.arena, LoopTiming, set.loops.count + 1);
    for (size_t i = 0; timings && i < set.loops.count; i++)
        timings[i] = (LoopTiming){.is_wanted = true, .least_visits = MAX_VISITS};
    const bool ok = loop_set_assemble(&set, assembler, error) && timings &&
                    runner_time(runner, set.images, timings, set.loops.count, error);
    if (ok)
        fact_probes_read(runner->machine->isa, timings, facts);
    loop_set_release(&set);
    return ok;
}
