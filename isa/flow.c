#include "isa/flow.h"

#include "base/array.h"
#include "isa/scan.h"

#include <string.h>

static bool starts(Span name, const char *prefix) {
    return scan_is(span_before(name, strlen(prefix)), prefix);
}

static Flow aarch64_flow(Span name) {
    static const char *const jumps[] = {"b", "br", "braa", "brab", "braaz", "brabz"};
    char first = to_lower(name.data[0]);
    if (first == 'r' || first == 'e')
        return starts(name, "ret") || starts(name, "eret") ? FLOW_RETURN : FLOW_NEXT;
    if (first == 'c' || first == 't')
        return starts(name, "cb") || scan_is(name, "tbz") || scan_is(name, "tbnz") ? FLOW_CONDITIONAL
                                                                                   : FLOW_NEXT;
    if (first != 'b')
        return FLOW_NEXT;
    if (starts(name, "b.") || starts(name, "bc.") || aarch64_is_condition(span_from(name, 1)))
        return FLOW_CONDITIONAL;
    if (scan_is(name, "bl") || starts(name, "blr"))
        return FLOW_CALL;
    return scan_find(name, jumps, COUNT_OF(jumps)) >= 0 ? FLOW_JUMP : FLOW_NEXT;
}

static Flow riscv_flow(Span name, Span operands) {
    static const char *const comparisons[] = {"beq", "bne", "blt", "bge", "bgt", "ble"};
    Register first;
    if (!strchr("bcjmrst", to_lower(name.data[0])) || (name.size < 3 && to_lower(name.data[0]) != 'j'))
        return FLOW_NEXT;
    if (starts(name, "c."))
        scan_advance(&name, 2);
    if (scan_find(span_before(name, 3), comparisons, COUNT_OF(comparisons)) >= 0)
        return FLOW_CONDITIONAL;
    if (scan_is(name, "ret") || starts(name, "cm.popret") || scan_is(name, "mret") || scan_is(name, "sret"))
        return FLOW_RETURN;
    if (to_lower(scan_peek(name)) != 'j')
        return scan_is(name, "call") ? FLOW_CALL : scan_is(name, "tail") ? FLOW_JUMP : FLOW_NEXT;
    bool has_register = riscv_read_register(scan_name(&operands), &first);
    if (scan_is(name, "jr") && has_register && first.number == 1)
        return FLOW_RETURN;
    return starts(name, "jal") && !(has_register && first.is_zero) ? FLOW_CALL : FLOW_JUMP;
}

static Flow x86_flow(Span name) {
    if (to_lower(name.data[0]) == 'j')
        return starts(name, "jmp") ? FLOW_JUMP : FLOW_CONDITIONAL;
    if (starts(name, "loop") || starts(name, "xbegin"))
        return FLOW_CONDITIONAL;
    return starts(name, "call") ? FLOW_CALL : starts(name, "ret") ? FLOW_RETURN : FLOW_NEXT;
}

size_t flow_find_annotation(Span line) {
    const char *open = line.size ? memchr(line.data, '<', line.size) : NULL;
    bool is_annotation = open && open > line.data && (is_blank(open[-1]) || open[-1] == ',') &&
                         line.data[line.size - 1] == '>';
    return is_annotation ? (size_t)(open - line.data) : line.size;
}

static bool is_indirect(Isa isa, Span name, Span target) {
    Register reg;
    if (isa == ISA_RISCV64)
        return to_lower(name.data[name.size - 1]) == 'r';
    if (isa == ISA_AARCH64)
        return starts(name, "br") || starts(name, "blr");
    Span word = scan_name(&target);
    if (word.size == 0)
        return scan_peek(target) != '"' && scan_peek(target) != '<' && scan_peek(target) != '-' &&
               scan_peek(target) != '(';
    return scan_is(word, "qword") || scan_is(word, "fword") || scan_is(word, "dword") ||
           scan_is(word, "word") || (target.size == 0 && x86_read_register(word, &reg));
}

/* A demangled name may hold commas, so the operands before it are taken off instead of the last one sought.
 */
static Span skip_compared_operands(Isa isa, Span operands) {
    for (;;) {
        Span rest = operands;
        Span field = scan_field(&rest);
        Register reg;
        if (rest.size == 0 || !(register_parse(isa, field, &reg) || scan_peek(field) == '#' ||
                                (is_digit(scan_peek(field)) && !span_contains(field, "<"))))
            return operands;
        operands = rest;
    }
}

Flow flow_of(Isa isa, Span line, Span *target) {
    Span rest = scan_trim(line);
    *target = (Span){rest.data, 0};
    if (isa == ISA_X86_64)
        x86_read_prefixes(&rest);
    Span name = scan_mnemonic(isa, &rest);
    if (name.size == 0)
        return FLOW_NEXT;
    Flow flow = isa == ISA_AARCH64   ? aarch64_flow(name)
                : isa == ISA_RISCV64 ? riscv_flow(name, rest)
                                     : x86_flow(name);
    if (flow == FLOW_NEXT || flow == FLOW_RETURN || is_indirect(isa, name, rest))
        return flow;
    if (isa == ISA_X86_64 && (starts(rest, "short ") || starts(rest, "near ")))
        scan_name(&rest);
    *target = isa == ISA_X86_64 ? rest : skip_compared_operands(isa, rest);
    return flow;
}
