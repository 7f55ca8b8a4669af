#include "isa/riscv/pseudo.h"

#include "base/array.h"
#include "base/text.h"
#include "isa/variant.h"

#include <stdio.h>

enum { NAME_SIZE = 128, SUFFIX_SIZE = 48, GROUP_SIZE = 16, M1 = 8, INDEX_OPERAND = 2 };

static void name_group(int eighths, char name[GROUP_SIZE]) {
    const bool is_fraction = eighths > 0 && eighths < M1;
    snprintf(name, GROUP_SIZE, is_fraction ? "MF%d" : "M%d", is_fraction ? M1 / eighths : eighths / M1);
}

/* A scalar float operand has its width in the name: VFADD_VF is PseudoVFADD_VFPR32. */
static bool find_with_suffix(Span opcode, int sew, const char *suffix, const Map *names, size_t *value) {
    char name[NAME_SIZE];
    if (snprintf(name, sizeof name, "Pseudo%.*s%s", SPAN_ARGS(opcode), suffix) < NAME_SIZE &&
        map_find(names, span_of(name), value))
        return true;
    const size_t operands = span_find(opcode, "_");
    const size_t end = operands + span_find(span_from(opcode, operands), "F") + 1;
    return end <= opcode.size &&
           snprintf(name, sizeof name, "Pseudo%.*sPR%d%.*s%s", SPAN_ARGS(span_before(opcode, end)), sew,
                    SPAN_ARGS(span_from(opcode, end)), suffix) < NAME_SIZE &&
           map_find(names, span_of(name), value);
}

bool riscv_find_pseudo(const Form *form, const Map *names, size_t *value) {
    const VectorType *const type = variant_parse(form->variant).vtype;
    if (!type)
        return false;
    /* The group is that of a load's or store's elements, or of its indices; otherwise it is LMUL. */
    char lmul[GROUP_SIZE];
    char group[GROUP_SIZE];
    name_group(type->lmul_eighths, lmul);
    name_group(
        riscv_group_eighths(instruction_mnemonic(ISA_RISCV64, span_of(form->assembly)), type, INDEX_OPERAND),
        group);
    char suffixes[6][SUFFIX_SIZE] = {""};
    snprintf(suffixes[0], SUFFIX_SIZE, "_%s_E%d_%s", lmul, type->sew, group);
    snprintf(suffixes[1], SUFFIX_SIZE, "_%s_%s", group, lmul);
    snprintf(suffixes[2], SUFFIX_SIZE, "_%s_E%d", group, type->sew);
    snprintf(suffixes[3], SUFFIX_SIZE, "_%s", group);
    snprintf(suffixes[4], SUFFIX_SIZE, "_B%d", type->sew * M1 / type->lmul_eighths);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (find_with_suffix(span_of(form->opcode), type->sew, suffixes[i], names, value))
            return true;
    }
    return false;
}

/* The width in the name of a segment, indexed or fault-only-first access, such as VLSEG2E32_V; else 0. */
static int access_width(Span opcode) {
    if (!span_ends(opcode, "_V") ||
        !(span_contains(opcode, "SEG") || span_contains(opcode, "XEI") || span_ends(opcode, "FF_V")))
        return 0;
    const Span name =
        span_before(opcode, opcode.size - (span_ends(opcode, "FF_V") ? strlen("FF_V") : strlen("_V")));
    return span_ends(name, "8") ? 8 : span_ends(name, "16") ? 16 : span_ends(name, "32") ? 32 : 64;
}

/* This is asked of every row that is shown, so patterns are tried on few. */
bool riscv_mca_mistakes_pseudo(const Form *form) {
    if (form->isa != ISA_RISCV64)
        return false;
    const Span opcode = span_of(form->opcode);
    const bool is_mask =
        span_ends(opcode, "M") && text_matches_any(span_of("VM*_MM VCPOP_M VFIRST_M VMS?F_M"), opcode);
    const int right_sew = is_mask ? 8 : access_width(opcode);
    const VectorType *const type = right_sew ? variant_parse(form->variant).vtype : NULL;
    return type && type->sew != right_sew;
}
