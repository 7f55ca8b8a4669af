#include "isa/variant.h"

#include "base/text.h"
#include "isa/facts.h"
#include "isa/scan.h"

/* By the number of the trait's bit. */
static const char *const WORDS[] = {"zero-idiom",
                                    "move",
                                    "short-shift",
                                    "shift",
                                    "uxtb",
                                    "uxtw",
                                    "narrow",
                                    "same-predicate",
                                    "pattern",
                                    "multiply",
                                    "rotate",
                                    "lock",
                                    "rep",
                                    "carry-only",
                                    "two-flags",
                                    "complex-address",
                                    "scaled-index",
                                    "three-part",
                                    "rip-relative",
                                    "masked",
                                    "vl",
                                    "tu",
                                    "mu",
                                    "zero-stride",
                                    "negative-stride"};
_Static_assert(1 << COUNT_OF(WORDS) == VARIANT_UNKNOWN, "each trait has a word");

static unsigned parse_trait(Span word, unsigned *vl) {
    Span digits = word;
    if (span_consume(&digits, "vl")) {
        const Span number = scan_while(&digits, is_digit);
        int64_t value = 0;
        if (digits.size || number.size > 3 || scan_peek(number) == '0' || !span_to_integer(number, &value))
            return VARIANT_UNKNOWN;
        *vl = (unsigned)value;
        return VARIANT_FIXED_VL;
    }
    size_t bit = 0;
    while (bit < COUNT_OF(WORDS) && !(WORDS[bit][0] == scan_peek(word) && span_is(word, WORDS[bit])))
        bit++;
    return 1U << bit;
}

Variant variant_parse(const char *name) {
    Variant variant = {0};
    if (!name || !name[0])
        return variant;
    Span rest = span_of(name);
    Span after = rest;
    Span sew;
    Span lmul;
    if (scan_peek(rest) == 'e' && span_next_field(&after, ',', &sew) && span_next_field(&after, ',', &lmul))
        variant.vtype = vector_type_find(sew, lmul);
    if (variant.vtype)
        rest = after;
    for (Span word; rest.size && span_next_field(&rest, ',', &word);)
        variant.traits |= parse_trait(word, &variant.vl);
    return variant;
}

static char *add_word(const VariantName *name, char *end, const char *word) {
    if (end > name->text)
        *end++ = ',';
    return stpcpy(end, word);
}

VariantName variant_name(Variant variant) {
    VariantName name;
    char *end = name.text;
    if (variant.vtype)
        end = add_word(&name, stpcpy(end, variant.vtype->sew_name), variant.vtype->lmul_name);
    for (size_t bit = 0; bit < COUNT_OF(WORDS) && variant.traits >> bit; bit++) {
        if (!(variant.traits >> bit & 1))
            continue;
        end = add_word(&name, end, WORDS[bit]);
        for (unsigned unit = 100; 1U << bit == VARIANT_FIXED_VL && unit; unit /= 10)
            if (variant.vl >= unit)
                *end++ = (char)('0' + variant.vl / unit % 10);
    }
    *end = '\0';
    return name;
}

/* e8 before e16, and the fractions mf8, mf4 and mf2 before m1. */
static long take_size(const char **text) {
    const bool is_fraction = **text == 'f';
    if ((*text)[is_fraction] < '0' || (*text)[is_fraction] > '9')
        return 0;
    enum { LARGEST = 100000 };
    long size = 0;
    for (*text += is_fraction; **text >= '0' && **text <= '9' && size < LARGEST; ++*text)
        size = 10 * size + (**text - '0');
    return is_fraction ? -size : size;
}

static int compare_sizes(const char *left, const char *right) {
    for (;; left++, right++) {
        const long left_size = take_size(&left);
        const long right_size = take_size(&right);
        if (left_size != right_size)
            return left_size < right_size ? -1 : 1;
        if (*left != *right || !*left)
            return (unsigned char)*left - (unsigned char)*right;
    }
}

int variants_compare(const char *left, const char *right) {
    const int order = compare_sizes(left, right);
    return order ? order : strcmp(left, right);
}

bool variant_drop_condition(Variant *variant) {
    unsigned last = VARIANT_UNKNOWN;
    while (last >= VARIANT_MASKED && !(variant->traits & last))
        last >>= 1;
    if (last < VARIANT_MASKED || last == VARIANT_UNKNOWN || (!variant->vtype && variant->traits == last))
        return false;
    variant->traits ^= last;
    return true;
}

Variant variant_coarser(Variant variant) {
    if (variant.traits & (VARIANT_SCALED_INDEX | VARIANT_THREE_PART))
        variant.traits = VARIANT_COMPLEX_ADDRESS;
    variant.traits &= ~(unsigned)VARIANT_RIP_RELATIVE;
    return variant;
}

Variant variant_of(Span opcode, const Instruction *instruction) {
    const VariantRule *rule = isa_facts(instruction->isa)->variants;
    while (rule->traits && !(rule->holds(instruction) && text_matches_any(span_of(rule->opcodes), opcode)))
        rule++;
    return (Variant){.traits = rule->traits};
}

/* Filling the memo costs ten times as much as variant_of, so it is put off until an opcode proves common. */
Variant variant_by_memo(VariantMemo *memo, const char *opcode, const Instruction *instruction) {
    enum { USES_BEFORE_MEMO = 8 };
    const VariantRule *rule = isa_facts(instruction->isa)->variants;
    if (memo->uses < USES_BEFORE_MEMO) {
        memo->uses++;
        for (size_t i = 0; memo->uses == USES_BEFORE_MEMO && rule[i].traits; i++)
            memo->rules |= (uint64_t)text_matches_any(span_of(rule[i].opcodes), span_of(opcode)) << i;
        return variant_of(span_of(opcode), instruction);
    }
    for (uint64_t rules = memo->rules; rules; rule++, rules >>= 1)
        if (rules & 1 && rule->holds(instruction))
            return (Variant){.traits = rule->traits};
    return (Variant){0};
}
