#include "isa/parts.h"

static Flow flow(Span name, Span operands) {
    (void)operands;
    if (to_lower(name.data[0]) == 'j')
        return scan_starts(name, "jmp") ? FLOW_JUMP : FLOW_CONDITIONAL;
    if (scan_starts(name, "loop") || scan_starts(name, "xbegin"))
        return FLOW_CONDITIONAL;
    return scan_starts(name, "call") ? FLOW_CALL : scan_starts(name, "ret") ? FLOW_RETURN : FLOW_NEXT;
}

static bool is_indirect(Span operand) {
    Register reg;
    const Span word = scan_name(&operand);
    if (word.size == 0)
        return operand.size == 0 || !strchr("\"<-(?", operand.data[0]);
    return scan_is(word, "qword") || scan_is(word, "fword") || scan_is(word, "dword") ||
           scan_is(word, "word") || (operand.size == 0 && x86_read_register(word, &reg));
}

static void find_target(Span name, Span operands, Span *target) {
    (void)name;
    if (is_indirect(operands))
        return;
    if (scan_starts(operands, "short ") || scan_starts(operands, "near "))
        scan_name(&operands);
    *target = operands;
}

/* ADC64rm gives ADC64rr, and VFMADD231PSZmbk gives VFMADD231PSZrk. The register of BT64mr is part of its
 * address. */
static void name_register_form(Span opcode, Buffer *name) {
    Span before, after;
    if (!span_cut(opcode, "m", &before, &after) || span_starts(opcode, "BT"))
        return;
    span_consume(&after, "b");
    buffer_format(name, "%.*sr%.*s", SPAN_ARGS(before), SPAN_ARGS(after));
}

static const FoldRule FOLDS[] = {
    {FOLD_SUM, INPUT_TIED, "vfmadd231* vfnmadd231* vpdp* vdpbf16ps vpmadd52* tdp*"},
    {FOLD_SUM, INPUT_FIRST, "vfmadd213* vfnmadd213*"},
    {FOLD_SUM, INPUT_SECOND,
     "vfmadd132* vfnmadd132* sub[lq] sub[ps][sd] vsub[ps][sdh] psub[bwdq] vpsub[bwdq]"},
    {FOLD_SUM, INPUT_ANY, "add[bwlq] add[ps][sd] vadd[ps][sdh] padd[bwdq] vpadd[bwdq]"},
    {FOLD_PRODUCT, INPUT_ANY, "imul[wlq] mul[ps][sd] vmul[ps][sdh] pmull[wd] vpmull[wdq]"},
    {FOLD_MAXIMUM, INPUT_ANY, "max[ps][sd] vmax[ps][sdh] pmax* vpmax*"},
    {FOLD_MINIMUM, INPUT_ANY, "min[ps][sd] vmin[ps][sdh] pmin* vpmin*"},
    {FOLD_AND, INPUT_ANY, "and[bwlq] andp[sd] vandp[sd] pand vpand vpand[dq]"},
    {FOLD_OR, INPUT_ANY, "or[bwlq] orp[sd] vorp[sd] por vpor vpor[dq]"},
    {FOLD_XOR, INPUT_ANY, "xor[bwlq] xorp[sd] vxorp[sd] pxor vpxor vpxor[dq]"},
    {FOLD_COPY, INPUT_ANY, "mov[lq] mov[au]p[sd] vmov[au]p[sd] movdq* vmovdq*"},
    {0},
};

static const UsageRule USAGES[] = {
    {USAGE_SYSTEM,
     "pause ?fence serialize cpuid cl[adfgirtuwz]* st[adgiu] stac stgi stui popf* pushf* in[bwl] ins[bwl] "
     "out* int* iret* inv* hlt sys* rd* wr* wb* rs[mt]* l[gil]dt* s[gil]dt* l[fgs]s? lar? lsl? ltr? str? "
     "[ls]msw? lcall* ljmp* lret* ver[rw] *monitor* *mwait* tpause swapgs *xsave* *xrstor* x[gs]etbv "
     "xbegin xend xabort xtest *mxcsr fn* fld[ce]* frstor wait ud[012]* *prevssp incssp* *ssbsy enq* encl* "
     "getsec "
     "*uipi uiret pconfig ptwrite hreset movdir* *tilecfg tilerelease skinit rmp* psmash pvalidate tlbsync"
     " seam* tdcall cmp*xadd aadd* aand* aor* axor*",
     "VMCALL VMCLEAR* VMFUNC VMLAUNCH VMLOAD* VMMCALL VMPTR* VMREAD* VMRESUME VMRUN* VMSAVE* VMWRITE* VMX*"
     " XCHG*m MOV??[cds][rm] MOV??[rm][cds] P*[FG]S??"},
    {USAGE_RARE,
     "f* *emms push* pop[wq] pop[2p]* enter leave lods* stos* scas* xlat* rc[lr][bwlq] [ls]ahf cmc clc stc"
     " xchg* xadd* cmpxchg* nop* endbr* vzero* *maskmovdqu *pcmp?str? prefetch* cbtw cwtd",
     "MMX_* MOVS[BWLQ] CMPS[BWLQ] BT*mr MOV*ao* MOV*o??a [A-UX]*16[imr]* *8i8"},
    {0},
};

const IsaFacts X86_FACTS = {
    .callee_saved = {[REGISTER_GENERAL] = 0xf038}, /* System V: rbx, rsp, rbp and r12 to r15 */
    .destination_is_last = true,
    .stack_mnemonics = "f*",
    .folds = FOLDS,
    .usages = USAGES,
    .register_mark = '%',
    .immediate_mark = '$',
    .least_size = 1,
    .attaches_masks = true,
    .branches_to_address = true,
    .variants = X86_VARIANTS,
    .guess_syntax = x86_guess_syntax,
    .take_mnemonic = x86_take_mnemonic,
    .read_register = x86_read_register,
    .write_register = x86_write_register,
    .read_operand = x86_read_operand,
    .shape = x86_shape,
    .shape_choices = x86_choices,
    .flow = flow,
    .find_target = find_target,
    .data_dependent_opcodes = "DIV[0-9]* IDIV* DIV[SP][SD]* VDIV[SP][SD]* SQRT[SP]* VSQRT[SP]*",
    .read_effects = x86_read_effects,
    .encode = x86_encode,
    .name_register_form = name_register_form,
};
