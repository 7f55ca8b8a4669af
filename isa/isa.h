/* The instruction sets. */
#ifndef PERFDB_ISA_ISA_H
#define PERFDB_ISA_ISA_H

#include <stdbool.h>

typedef enum { ISA_AARCH64, ISA_RISCV64, ISA_X86_64 } Isa;
enum { ISA_COUNT = 3 };

/* "aarch64", "riscv64" or "x86_64". Static. */
const char *isa_name(Isa isa);
/* Also takes the names that people use, such as arm64 and x86-64, in any letter case. */
bool isa_from_name(const char *name, Isa *isa);

#endif
