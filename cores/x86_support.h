/* Which x86 instructions a core lacks. LLVM's assembler and llvm-mca accept all of them on every core, so
 * x86_rules.txt says what a form needs and x86_cores.txt what a core has. */
#ifndef PERFDB_CORES_X86_SUPPORT_H
#define PERFDB_CORES_X86_SUPPORT_H

#include "base/buffer.h"

/* What x86_form_needs gives when no rule applies. */
#define X86_NEEDS_UNKNOWN "unknown"

typedef struct X86Rules X86Rules;

/* The caller frees the rules. Several threads may use them at once. */
X86Rules *x86_rules_load(Error *error);
void x86_rules_free(X86Rules *rules);

typedef struct {
    Span opcode;   /* as llvm-mc --show-inst prints it */
    Span assembly; /* in AT&T syntax */
    Span encoding; /* the bytes, prefixes included */
} X86Form;

/* Appends the extensions that the form needs, parted by spaces: "sse4.1", "avx512f avx512vl".
 * The x86-64 baseline needs "". */
void x86_form_needs(const X86Rules *rules, const X86Form *form, Buffer *needs);

typedef enum {
    X86_SUPPORTED,
    X86_LACKING,
    X86_SUPPORT_UNKNOWN, /* the needs are unknown, or past the baseline on a core that the table lacks */
} X86Support;

/* Whether an LLVM CPU name meets `needs`. With X86_LACKING, `missing` is the first need that it does not
 * meet, borrowed from `needs`. This reads the table each time, so ask once for each distinct `needs`. */
X86Support x86_core_support(const char *core, const char *needs, Span *missing);

/* False for the CPUs that have no 64-bit mode. A name that the table lacks is newer than it, so 64-bit. */
bool x86_core_is_64_bit(const char *core);

#endif
