#include "isa/flow.h"

#include "isa/parts.h"

size_t flow_find_annotation(Span line) {
    const char *open = line.size ? memchr(line.data, '<', line.size) : NULL;
    bool is_annotation = open && open > line.data && (is_blank(open[-1]) || open[-1] == ',') &&
                         line.data[line.size - 1] == '>';
    return is_annotation ? (size_t)(open - line.data) : line.size;
}

/* Skips operands from the front, since a demangled target may itself hold commas. */
Span flow_last_operand(Isa isa, Span operands) {
    for (;;) {
        Span rest = operands;
        /* An address and its annotation, which is long. */
        if (scan_name(&rest).size && scan_peek(rest) == '<')
            return operands;
        rest = operands;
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
    const IsaFacts *const facts = isa_facts(isa);
    const Span name = facts->take_mnemonic(&rest, &(unsigned){0});
    const Flow flow = name.size ? facts->flow(name, rest) : FLOW_NEXT;
    if (flow != FLOW_NEXT && flow != FLOW_RETURN)
        facts->find_target(name, rest, target);
    return flow;
}
