#include "isa/isa.h"

#include <stddef.h>
#include <strings.h>

enum { NAMES_PER_ISA = 5 };

static const char *const names[ISA_COUNT][NAMES_PER_ISA] = {
    [ISA_AARCH64] = {"aarch64", "arm64", "arm"},
    [ISA_RISCV64] = {"riscv64", "riscv", "risc-v", "rv64"},
    [ISA_X86_64] = {"x86_64", "x86-64", "x86", "amd64", "x64"},
};

const char *isa_name(Isa isa) {
    return names[isa][0];
}

bool isa_from_name(const char *name, Isa *isa) {
    for (int candidate = 0; candidate < ISA_COUNT; candidate++) {
        for (size_t i = 0; i < NAMES_PER_ISA && names[candidate][i]; i++) {
            if (strcasecmp(name, names[candidate][i]) == 0) {
                *isa = (Isa)candidate;
                return true;
            }
        }
    }
    return false;
}
