/* The prefixes before an x86 mnemonic, in either syntax. */
#include "isa/parts.h"

static unsigned prefix_bit(Span word) {
    static const struct {
        const char *name;
        Prefix bit;
    } prefixes[] = {
        {"lock", PREFIX_LOCK},      {"rep", PREFIX_REP},        {"repe", PREFIX_REP},
        {"repz", PREFIX_REP},       {"repne", PREFIX_REPNE},    {"repnz", PREFIX_REPNE},
        {"{vex}", PREFIX_VEX},      {"{vex2}", PREFIX_VEX},     {"{vex3}", PREFIX_VEX},
        {"{evex}", PREFIX_EVEX},    {"{nf}", PREFIX_NO_FLAGS},  {"{disp32}", PREFIX_DISP32},
        {"notrack", PREFIX_OTHER},  {"bnd", PREFIX_OTHER},      {"data16", PREFIX_OTHER},
        {"addr32", PREFIX_OTHER},   {"rex", PREFIX_OTHER},      {"rex64", PREFIX_OTHER},
        {"xacquire", PREFIX_OTHER}, {"xrelease", PREFIX_OTHER},
    };
    char first = to_lower(scan_peek(word));
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (prefixes[i].name[0] == first && scan_is(word, prefixes[i].name))
            return prefixes[i].bit;
    Register reg;
    bool is_other = first == '{' ||
                    (word.size == 2 && x86_read_register(word, &reg) && reg.file == REGISTER_SEGMENT) ||
                    (word.size > 4 && scan_starts(word, "rex."));
    return is_other ? PREFIX_OTHER : 0;
}

/* Nearly every line has no prefix, and its first letters show it. */
static bool may_be_prefix(Span text) {
    if (text.size < 3 || !is_name_character(text.data[2]) || text.data[0] == '{')
        return to_lower(scan_peek(text)) != 'j';
    switch (to_lower(text.data[0])) {
    case 'a':
        return scan_starts(text, "addr");
    case 'l':
        return scan_starts(text, "lock");
    case 'r':
        return scan_starts(text, "rep") || scan_starts(text, "rex");
    case 'n':
        return scan_starts(text, "notr");
    case 'x':
        return scan_starts(text, "xac") || scan_starts(text, "xre");
    case 'b':
        return scan_starts(text, "bnd");
    case 'd':
        return scan_starts(text, "data");
    default:
        return false;
    }
}

/* Takes the prefixes off the front of `rest`. One that ends the line is left, as its mnemonic. */
static unsigned take_prefixes(Span *rest) {
    unsigned prefixes = 0;
    while (may_be_prefix(*rest)) {
        Span after = *rest;
        Span word = scan_peek(after) == '{'
                        ? scan_advance(&after, span_before(after, span_find(after, "}") + 1).size)
                        : scan_name(&after);
        unsigned bit = prefix_bit(word);
        if (!bit)
            return prefixes;
        prefixes |= bit;
        scan_blanks(&after);
        scan_take(&after, ';');
        if (after.size == 0) {
            *rest = word;
            return prefixes | PREFIX_ALONE;
        }
        *rest = after;
    }
    return prefixes;
}

Span x86_take_mnemonic(Span *rest, unsigned *prefixes) {
    *prefixes = take_prefixes(rest);
    const Span name = scan_while(rest, is_name_character);
    /* GNU objdump writes a branch hint as `jne,pt`. */
    if (scan_peek(*rest) == ',' && !span_consume(rest, ",pt"))
        span_consume(rest, ",pn");
    scan_blanks(rest);
    /* Older binutils and Go write `jmpq` for a direct jump too, which LLVM refuses. */
    return span_is(name, "jmpq") && scan_peek(*rest) != '*' ? span_before(name, strlen("jmp")) : name;
}
