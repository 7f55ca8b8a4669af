#include "isa/parts.h"

static Flow flow_of_jump(Span name, Span operands) {
    Register first;
    const bool has_register = riscv_read_register(scan_name(&operands), &first);
    if (scan_is(name, "jr") && has_register && first.number == 1)
        return FLOW_RETURN;
    return scan_starts(name, "jal") && !(has_register && first.is_zero) ? FLOW_CALL : FLOW_JUMP;
}

static Flow flow(Span name, Span operands) {
    static const char *const comparisons[] = {"beq", "bne", "blt", "bge", "bgt", "ble"};
    if (scan_starts(name, "c."))
        scan_advance(&name, 2);
    switch (to_lower(scan_peek(name))) {
    case 'b':
        return scan_find(span_before(name, 3), comparisons, COUNT_OF(comparisons)) >= 0 ? FLOW_CONDITIONAL
                                                                                        : FLOW_NEXT;
    case 'c':
        return scan_is(name, "call") ? FLOW_CALL : scan_starts(name, "cm.popret") ? FLOW_RETURN : FLOW_NEXT;
    case 'j':
        return flow_of_jump(name, operands);
    default:
        if (scan_is(name, "ret") || scan_is(name, "mret") || scan_is(name, "sret"))
            return FLOW_RETURN;
        return scan_is(name, "tail") ? FLOW_JUMP : FLOW_NEXT;
    }
}

static void find_target(Span name, Span operands, Span *target) {
    if (to_lower(name.data[name.size - 1]) != 'r')
        *target = flow_last_operand(ISA_RISCV64, operands);
}

static bool is_masked(const Instruction *line) {
    return line->register_count && line->registers[line->register_count - 1].place == PLACE_MASK;
}

static const VariantRule VARIANTS[] = {{VARIANT_MASKED, "*", is_masked}, {0}};

static const FoldRule FOLDS[] = {
    {FOLD_SUM, INPUT_LAST, "fmadd.? fnmsub.? vfmadd.v? vmadd.v? v*red*sum*.vs"},
    {FOLD_SUM, INPUT_TIED, "v*macc*.v? v*nmsac.v?"},
    {FOLD_SUM, INPUT_SECOND, "sub subw fsub.? vsub.vv vfsub.vv v*wadd*.wv"},
    {FOLD_SUM, INPUT_ANY, "add addw c.add c.addw fadd.? vadd.vv vfadd.vv"},
    {FOLD_PRODUCT, INPUT_ANY, "mul mulw c.mul fmul.? vmul.vv vfmul.vv"},
    {FOLD_MAXIMUM, INPUT_ANY, "max maxu fmax.? vmax*.vv vfmax.vv v*redmax*.vs"},
    {FOLD_MINIMUM, INPUT_ANY, "min minu fmin.? vmin*.vv vfmin.vv v*redmin*.vs"},
    {FOLD_AND, INPUT_ANY, "and c.and vand.vv"},
    {FOLD_OR, INPUT_ANY, "or c.or vor.vv"},
    {FOLD_XOR, INPUT_ANY, "xor c.xor vxor.vv"},
    {FOLD_COPY, INPUT_ANY, "mv c.mv fmv.? fsgnj.? vmv?r.v vmv.v.v"},
    {0},
};

static const UsageRule USAGES[] = {
    {USAGE_SYSTEM,
     "ecall *ebreak *unimp *fence* ?inval* wfi wrs.* pause *ret csr* amo* lr.* sc.* cbo.* hlv* hsv* "
     "*sspush *sspop* ssrdp ssamo*",
     ""},
    {USAGE_RARE, "*nop *mop* prefetch*", ""},
    {0},
};

const IsaFacts RISCV_FACTS = {
    /* sp, gp, tp and s0 to s11; fs0 to fs11 */
    .callee_saved = {[REGISTER_GENERAL] = 0x0ffc031c, [REGISTER_FLOAT] = 0x0ffc0300},
    .folds = FOLDS,
    .usages = USAGES,
    .least_size = 2,
    .variants = VARIANTS,
    .take_mnemonic = scan_mnemonic,
    .read_register = riscv_read_register,
    .write_register = riscv_write_register,
    .read_operand = riscv_read_operand,
    .shape = riscv_shape,
    .shape_choices = riscv_choices,
    .flow = flow,
    .find_target = find_target,
    .data_dependent_opcodes = "DIV* REM* FDIV* FSQRT* VDIV* VREM* VFDIV* VFRDIV* VFSQRT*",
    .read_effects = riscv_read_effects,
    .encode = riscv_encode,
    .register_span = riscv_register_span,
};
