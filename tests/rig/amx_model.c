/* A model of Apple's AMX unit for AArch64 Linux. Preloaded, it catches the SIGILL of each AMX word, does what
 * the word asks and steps over it. It ends the program on anything that the real unit would refuse or that it
 * does not model, and shares no code with measure/.
 *
 * AMX_MODEL_FAULT names a fault to inject: "mac16" negates that instruction's products, "fma32" swaps two
 * lanes of every FMA32, and "far-x" does so only when X is not register 0, which only the gemm kernel uses.
 */
#define _GNU_SOURCE

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__aarch64__) && defined(__linux__)

enum { LDX, LDY, STX, STY, LDZ, STZ };
enum { FMA64 = 10, FMA32 = 12, MAC16 = 14, FMA16 = 15, SET_CLR = 17 };
enum { ROW = 64, REFUSED = 99 };

typedef union {
    unsigned char bytes[ROW];
    __fp16 f16[ROW / 2];
    uint16_t i16[ROW / 2];
    float f32[ROW / 4];
    double f64[ROW / 8];
} Row;

typedef struct {
    bool on;
    Row x[8], y[8], z[64];
} Unit;

static _Thread_local Unit unit __attribute__((tls_model("initial-exec")));
static const char *fault = "";

static void require(bool holds, const char *complaint) {
    if (!holds)
        _exit(write(STDERR_FILENO, complaint, strlen(complaint)) < 0 ? 1 : REFUSED);
}

static uint64_t bits(uint64_t operand, unsigned first, unsigned count) {
    return (operand >> first) & ((UINT64_C(1) << count) - 1);
}

static void *pointer_in(uint64_t word) {
    require(word != 0, "AMX model: a null address\n");
    return (void *)(uintptr_t)word; /* NOLINT(performance-no-int-to-ptr): registers hold integers */
}

static void transfer(Row *file, size_t rows, bool store, uint64_t operand) {
    unsigned char *const address = pointer_in(bits(operand, 0, 56));
    const bool pair = bits(operand, 62, 1);
    require(bits(operand, 56, 6) < rows && !bits(operand, 63, 1),
            "AMX model: an operand bit that M1 lacks\n");
    require(!pair || (uintptr_t)address % 128 == 0, "AMX model: a misaligned pair\n");
    for (size_t i = 0; i < (pair ? 2U : 1U); i++) {
        Row *const row = &file[(bits(operand, 56, 6) + i) % rows];
        if (store)
            memcpy(address + i * ROW, row, ROW);
        else
            memcpy(row, address + i * ROW, ROW);
    }
}

/* X and Y are rings of 512 bytes. */
static Row read_ring(const Row *file, uint64_t offset) {
    Row row;
    for (size_t i = 0; i < ROW; i++)
        row.bytes[i] = file[(offset + i) / ROW % 8].bytes[(offset + i) % ROW];
    return row;
}

static void accumulate(unsigned operation, Row *z, const Row *x, size_t i, const Row *y, size_t j) {
    if (operation == FMA64)
        z->f64[i] = fma(x->f64[i], y->f64[j], z->f64[i]);
    else if (operation == FMA32)
        z->f32[i] = fmaf(x->f32[i], y->f32[j], z->f32[i]);
    else if (operation == FMA16)
        z->f16[i] = (__fp16)((double)x->f16[i] * (double)y->f16[j] + (double)z->f16[i]);
    else
        z->i16[i] = (uint16_t)(z->i16[i] + (uint32_t)x->i16[i] * y->i16[j]);
}

static void inject_fault(unsigned operation, uint64_t x_offset, Row *x) {
    const Row before = *x;
    if (operation == FMA32 && (strcmp(fault, "fma32") == 0 || (strcmp(fault, "far-x") == 0 && x_offset))) {
        x->f32[2] = before.f32[13];
        x->f32[13] = before.f32[2];
    }
    for (size_t i = 0; operation == MAC16 && strcmp(fault, "mac16") == 0 && i < ROW / 2; i++)
        x->i16[i] = (uint16_t)-before.i16[i];
}

static void outer_product(unsigned operation, uint64_t operand) {
    require(operand >> 26 == 0, "AMX model: a mask or mode that is not modelled\n");
    const size_t tiles = operation == FMA64 ? 8 : operation == FMA32 ? 4 : 2;
    const Row y = read_ring(unit.y, bits(operand, 0, 9));
    Row x = read_ring(unit.x, bits(operand, 10, 9));
    inject_fault(operation, bits(operand, 10, 9), &x);
    for (size_t j = 0; j < ROW / tiles; j++)
        for (size_t i = 0; i < ROW / tiles; i++)
            accumulate(operation, &unit.z[j * tiles + bits(operand, 20, 6) % tiles], &x, i, &y, j);
}

static void set_or_clear(unsigned immediate, const uint32_t *word) {
    const uint32_t nop = 0xd503201f;
    require(immediate <= 1, "AMX model: neither set nor clr\n");
    require(word[-1] == nop && word[-2] == nop && word[-3] == nop, "AMX model: no three NOPs first\n");
    require(unit.on == (immediate == 1), "AMX model: a nested set, or clr without set\n");
    unit = (Unit){.on = immediate == 0};
}

static void execute(unsigned operation, uint64_t operand) {
    require(unit.on, "AMX model: an instruction before set\n");
    if (operation <= STY)
        transfer(operation % 2 ? unit.y : unit.x, 8, operation >= STX, operand);
    else if (operation <= STZ)
        transfer(unit.z, 64, operation == STZ, operand);
    else if (operation == FMA64 || operation == FMA32 || operation == FMA16 || operation == MAC16)
        outer_product(operation, operand);
    else
        require(false, "AMX model: an instruction that is not modelled\n");
}

static void on_illegal_instruction(int number, siginfo_t *information, void *context) {
    (void)number;
    (void)information;
    mcontext_t *const machine = &((ucontext_t *)context)->uc_mcontext;
    const uint32_t *const word = pointer_in(machine->pc);
    require(*word >> 10 == 0x00201000 >> 10, "AMX model: an illegal instruction that is not AMX\n");
    const unsigned operation = (*word >> 5) & 31, low = *word & 31;
    if (operation == SET_CLR)
        set_or_clear(low, word);
    else
        execute(operation, low == 31 ? 0 : machine->regs[low]);
    machine->pc += 4;
}

__attribute__((constructor)) static void install(void) {
    const char *const named = getenv("AMX_MODEL_FAULT");
    fault = named ? named : "";
    const struct sigaction action = {.sa_sigaction = on_illegal_instruction, .sa_flags = SA_SIGINFO};
    require(sigaction(SIGILL, &action, NULL) == 0, "AMX model: cannot catch SIGILL\n");
}

#endif
