/* The instruction words of Apple's matrix unit, as documented by github.com/corsix/amx. AArch64 only.
 * A word is 0x00201000 + 32 * operation + the number of the general register that holds its operand. */
#ifndef PERFDB_MEASURE_AMX_WORDS_H
#define PERFDB_MEASURE_AMX_WORDS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    AMX_LDX = 0,
    AMX_LDY = 1,
    AMX_STX = 2,
    AMX_STY = 3,
    AMX_LDZ = 4,
    AMX_STZ = 5,
    AMX_FMA64 = 10,
    AMX_FMA32 = 12,
    AMX_MAC16 = 14,
    AMX_FMA16 = 15,
} AmxOperation;

enum { AMX_REGISTER_BYTES = 64, AMX_XY_REGISTERS = 8, AMX_Z_ROWS = 64 };

/* Moves two registers at once. The address must be aligned to 128 bytes. */
#define AMX_PAIR ((uint64_t)1 << 62)

/* The assembler works out the register's number from its name, so the compiler may choose it freely. */
#define AMX(operation, operand)                                                                              \
    __asm__ volatile(                                                                                        \
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"        \
        ".ifc %1,x\\n\n.inst 0x00201000 + 32 * %c0 + \\n\n.endif\n.endr"                                     \
        :                                                                                                    \
        : "i"(operation), "r"((uint64_t)(operand))                                                           \
        : "memory")

/* Zeroes every register. It faults if the unit is on, so libraries that use AMX need amx_clear first. */
static inline void amx_set(void) {
    __asm__ volatile("nop\nnop\nnop\n.inst 0x00201220" : : : "memory");
}

static inline void amx_clear(void) {
    __asm__ volatile("nop\nnop\nnop\n.inst 0x00201221" : : : "memory");
}

/* The operand of a load or store of X, Y or Z register `index`. */
static inline uint64_t amx_transfer(const void *address, size_t index) {
    return (uint64_t)(uintptr_t)address | (uint64_t)index << 56;
}

/* The operand of an outer product of two whole registers, added to a Z tile. */
static inline uint64_t amx_product(size_t x, size_t y, size_t tile) {
    return (uint64_t)y * AMX_REGISTER_BYTES | (uint64_t)x * AMX_REGISTER_BYTES << 10 | (uint64_t)tile << 20;
}

#endif
