#include "ingest/operands/helpers.h"

/* Each @ stands for the register. A producer must be slower than the longest read advance of its file. */
typedef struct {
    const char *producer;
    const char *consumer;
} HelperPair;

typedef struct {
    HelperPair flags;
    HelperPair files[REGISTER_SPECIAL + 1];
    const char *implicit;
    unsigned explicit_files; /* an instruction with a register of these files has no implicit ones */
} IsaHelpers;

static const IsaHelpers HELPERS[ISA_COUNT] = {
    [ISA_AARCH64] =
        {
            .flags = {"fcmp d31, d31", "b.eq 0"},
            .files =
                {
                    [REGISTER_GENERAL] = {"udiv x@, x@, x@", "fmov d31, x@"},
                    [REGISTER_VECTOR] = {"fdiv s@, s@, s@", "fabs d@, d@"},
                    [REGISTER_PREDICATE] = {"rev p@.b, p@.b", "rev p@.b, p@.b"},
                },
            .implicit = "x16 x17 x30",
            .explicit_files = 1 << REGISTER_VECTOR | 1 << REGISTER_PREDICATE,
        },
    [ISA_RISCV64] =
        {
            .files =
                {
                    [REGISTER_GENERAL] = {"divu x@, x@, x@", "mulh x@, x@, x@"},
                    [REGISTER_FLOAT] = {"fdiv.s f@, f@, f@", "fsgnj.s f@, f@, f@"},
                    [REGISTER_VECTOR] = {"vmv.s.x v@, zero", "vmv.x.s t6, v@"},
                },
            .implicit = "ra sp",
            .explicit_files = 1 << REGISTER_VECTOR | 1 << REGISTER_FLOAT,
        },
    [ISA_X86_64] =
        {
            .flags = {"vucomisd (%rip), %xmm15", "jb 0"},
            .files =
                {
                    [REGISTER_GENERAL] = {"vcvttsd2si (%rip), %@", "leaq 1(%@), %@"},
                    [REGISTER_VECTOR] = {"vrcpps (%rip), %xmm@", "vpsrlq $1, %xmm@, %xmm@"},
                    [REGISTER_MASK] = {"vcmpeqpd (%rip), %xmm15, %k@", "knotw %k@, %k@"},
                    [REGISTER_MMX] = {"cvtps2pi (%rip), %mm@", "psrlq $1, %mm@"},
                    [REGISTER_TILE] = {"tilezero %tmm@", "tilestored %tmm@, (%r30,%r31)"},
                },
            .implicit = "rax rcx rdx rbx rsp rbp rsi rdi xmm0",
            .explicit_files = 1 << REGISTER_MASK,
        },
};

bool helpers_reach(Isa isa, const Register *reg) {
    return HELPERS[isa].files[reg->file].producer && !reg->is_zero &&
           !(isa == ISA_AARCH64 && reg->is_stack_pointer);
}

bool helpers_reach_flags(Isa isa) {
    return HELPERS[isa].flags.producer != NULL;
}

static void add_helper(Timeline *timeline, Isa isa, Carrier carrier, const char *pattern) {
    static const char *const x86_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
    const bool is_x86_general = isa == ISA_X86_64 && carrier.file == REGISTER_GENERAL;
    Buffer *const line = timeline_add_line(timeline);
    Span rest = span_of(pattern);
    for (Span before; span_cut(rest, "@", &before, &rest); pattern = rest.data) {
        buffer_add(line, before);
        if (is_x86_general && carrier.number < COUNT_OF(x86_names))
            buffer_add_text(line, x86_names[carrier.number]);
        else
            buffer_format(line, "%s%u", is_x86_general ? "r" : "", carrier.number);
    }
    buffer_add_text(line, pattern);
}

static const HelperPair *pair_for(Isa isa, Carrier carrier) {
    return carrier.is_flags ? &HELPERS[isa].flags : &HELPERS[isa].files[carrier.file];
}

void helpers_add_producer(Timeline *timeline, Isa isa, Carrier carrier) {
    add_helper(timeline, isa, carrier, pair_for(isa, carrier)->producer);
}

void helpers_add_consumer(Timeline *timeline, Isa isa, Carrier carrier) {
    add_helper(timeline, isa, carrier, pair_for(isa, carrier)->consumer);
}

Span helpers_implicit_candidates(const Instruction *line) {
    for (size_t i = 0; i < line->register_count; i++)
        if (HELPERS[line->isa].explicit_files >> line->registers[i].file & 1)
            return span_of("");
    return span_of(HELPERS[line->isa].implicit);
}

void helpers_avoid_implicit(const Instruction *line, Buffer *text) {
    enum { FIRST_SPARE = 8 };
    uint8_t numbers[MAX_REGISTERS] = {0};
    uint64_t taken = 0;
    for (size_t i = 0; i < line->register_count; i++) {
        numbers[i] = line->registers[i].number;
        taken |= (uint64_t)1 << numbers[i];
    }
    Span name;
    for (Span rest = helpers_implicit_candidates(line); span_next_word(&rest, &name);) {
        Register candidate;
        uint8_t spare = FIRST_SPARE;
        while (taken >> spare & 1)
            spare++;
        for (size_t i = 0; i < line->register_count && register_parse(line->isa, name, &candidate); i++) {
            if (register_same(&line->registers[i], &candidate) && !line->registers[i].is_high_byte) {
                numbers[i] = spare;
                taken |= (uint64_t)1 << spare;
            }
        }
    }
    instruction_renumber(line, numbers, text);
}
