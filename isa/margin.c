#include "isa/margin.h"

#include "base/text.h"
#include "isa/facts.h"
#include "isa/scan.h"

#include <math.h>
#include <string.h>

static bool is_not_blank(char c) {
    return !is_blank(c);
}

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

/* The arrows of perf annotate and of objdump --visualize-jumps. */
static bool is_drawing(char c) {
    return (unsigned char)c >= 0x80 || is_blank(c) || (!is_letter(c) && c && strchr("|/\\->+,'", c));
}

static bool is_percent_character(char c) {
    return is_digit(c) || c == '.' || c == '%' || is_blank(c);
}

static inline bool take_address(Span *rest, uint64_t *address) {
    uint64_t value = 0;
    size_t size = 0;
    for (; size < rest->size && is_hex_digit(rest->data[size]); size++)
        value = value << 4 | hex_digit_value(rest->data[size]);
    scan_advance(rest, size);
    *address = value;
    return size > 0 && size <= 16;
}

bool margin_read_address(Span text, uint64_t *address) {
    span_consume(&text, "0x");
    return take_address(&text, address) && text.size == 0;
}

/* Some mnemonics are hexadecimal too (fadd, dc), so only the groups that the ISA has count as bytes. */
static bool skip_bytes(Isa isa, Span *rest) {
    Span after = *rest;
    const size_t least = isa_facts(isa)->least_size;
    const bool has_words = least > 1;
    size_t pairs = 0;
    bool is_parted = false;
    for (; !is_parted && (!has_words || pairs < 4); pairs++) {
        Span next = after;
        if (has_words)
            span_consume(&next, "0x");
        size_t size = scan_while(&next, is_hex_digit).size;
        bool is_word = pairs == 0 && has_words && (size == 8 || size == 2 * least);
        if ((size != 2 && !is_word) || (next.size && !is_blank(next.data[0])))
            break;
        is_parted = scan_while(&next, is_blank).size > 1;
        after = next;
        if (is_word) {
            *rest = after;
            return true;
        }
    }
    if (pairs < (has_words ? 2U : 1U))
        return false;
    *rest = after;
    return true;
}

static bool is_relocation(Span text) {
    if (scan_peek(text) >= 'a')
        return false;
    const Span word = scan_while(&text, is_not_blank);
    return word.size > 6 &&
           (span_starts(word, "R_") || span_contains(word, "_RELOC_") || span_starts(word, "IMAGE_REL_"));
}

/* perf leaves the column empty for a line without samples. */
static SampleShare read_share(const MarginState *state, Span columns) {
    Span first = {0};
    double value = 0;
    span_next_word(&columns, &first);
    first = span_before(first, span_find(first, "%"));
    const bool is_read = first.size == 0 || (span_to_real(first, &value) && value < 1e15);
    const double total = state->part_samples > 0 ? state->part_samples : (double)NAN;
    if (is_read && state->counts_samples)
        return (SampleShare){true, state->part, 100 * value / total, value};
    /* A whole number is a count of events, which says nothing without their sum. */
    value = is_read && (first.size == 0 || span_contains(first, ".")) ? value : (double)NAN;
    return (SampleShare){true, state->part, value, value * total / 100};
}

/* Whether perf's columns of percentages stood at the front. */
static bool take_percentages(MarginState *state, Span *rest, Span *columns) {
    Span after = *rest;
    Span numbers = scan_while(&after, is_percent_character);
    bool has_fraction =
        numbers.size > 3 && is_digit(numbers.data[0]) && memchr(numbers.data, '.', numbers.size);
    /* Without a bar, the digits of an address may follow at once. */
    while (numbers.size && !is_blank(numbers.data[numbers.size - 1]))
        numbers.size--;
    after = span_from(*rest, numbers.size);
    bool has_bar =
        span_consume(&after, "\xe2\x94\x82") ||
        ((has_fraction || state->is_profile) && (scan_take(&after, ':') || scan_take(&after, '|')));
    if (!has_bar && !(has_fraction && numbers.size))
        return false;
    state->is_profile = true;
    *columns = numbers;
    *rest = after;
    return true;
}

/* `<main>:`, and gdb's `<main+4>:` or `<+4>:` before an instruction. */
static bool take_symbol(Span *rest, Span *name) {
    Span inside = *rest;
    if (!scan_take(&inside, '<'))
        return false;
    if (span_cut(inside, ">:", name, rest) && !span_starts(*rest, ":"))
        return true;
    for (size_t i = 0; i + 1 < inside.size; i++)
        if (inside.data[i] == '>' && inside.data[i + 1] == ':' &&
            (i + 2 == inside.size || is_blank(inside.data[i + 2]))) {
            *name = span_before(inside, i);
            *rest = span_from(inside, i + 2);
            return true;
        }
    return span_cut(inside, "> ", name, rest);
}

/* Reads what follows the address. */
static void finish_dumped(Margin *margin, Isa isa, Span rest) {
    scan_blanks(&rest);
    if (!is_alphanumeric(scan_peek(rest)))
        scan_while(&rest, is_drawing);
    if (is_hex_digit(scan_peek(rest)) && skip_bytes(isa, &rest))
        margin->kind = MARGIN_DUMPED;
    margin->text = rest;
    if (is_relocation(rest) || (rest.size == 0 && margin->kind == MARGIN_DUMPED))
        margin->kind = MARGIN_NOTHING;
}

/* `f:`, `add: // @add` and `a::b():` have no address, although they start like one. */
static bool only_a_label_precedes(Span rest) {
    return rest.size == 0 || strchr("#;:.", rest.data[0]) || span_starts(rest, "//") ||
           span_starts(rest, "/*");
}

static bool read_addressed(MarginState *state, Isa isa, Span rest, Margin *margin) {
    Span word = scan_while(&rest, is_alphanumeric);
    Margin found = {.kind = MARGIN_DUMPED, .name = word, .has_address = true};
    if (!margin_read_address(word, &found.address))
        return false;
    bool is_long = word.size >= 8 && is_digit(word.data[0]);
    if (scan_take(&rest, ':')) {
        if (!state->needs_address && !state->is_profile && !is_long)
            found.kind = MARGIN_DOUBTFUL;
        if (found.kind == MARGIN_DOUBTFUL && only_a_label_precedes(rest))
            return false;
        *margin = found;
        finish_dumped(margin, isa, rest);
        return true;
    }
    scan_blanks(&rest);
    if (!is_digit(word.data[0]) && word.size < 8)
        return false;
    if (!take_symbol(&rest, &found.name) && !is_long)
        return false;
    *margin = found;
    if (scan_trim(rest).size == 0 && found.name.data != word.data) {
        state->needs_address = !state->is_profile || state->needs_address;
        margin->kind = MARGIN_SYMBOL;
    } else {
        finish_dumped(margin, isa, rest);
    }
    return true;
}

static bool is_column_heading(Span line) {
    return span_consume(&line, "Percent") && !is_alphanumeric(scan_peek(line)) && !span_contains(line, ":");
}

/* "... of program for cycles (230 samples, percent: local period)" */
static void start_part(MarginState *state, Span heading) {
    const bool is_local = !span_contains(heading, "percent: global");
    Span count = span_before(heading, span_find(heading, " samples"));
    size_t start = count.size;
    while (start > 0 && is_digit(count.data[start - 1]))
        start--;
    state->part += is_local;
    state->counts_samples = span_starts(heading, "Samples") && !span_starts(heading, "Samples: ");
    if (count.size == heading.size || !(is_local || state->counts_samples) ||
        !span_to_real(span_from(count, start), &state->part_samples))
        state->part_samples = 0;
}

static bool read_profile_heading(MarginState *state, Span line, Margin *margin) {
    Span name;
    bool is_addressed =
        span_starts(line, "Sorted summary") ||
        (memchr(line.data, '&', line.size) && span_contains(line, "Source code & Disassembly"));
    const bool is_title = span_starts(line, "Samples: ") && span_contains(line, " of event");
    if (is_title || (is_addressed && !span_starts(line, "Sorted")))
        start_part(state, line);
    if (is_addressed || is_title || is_column_heading(line)) {
        state->is_profile = true;
        state->needs_address = is_addressed;
        return true;
    }
    /* The title of a profile without addresses: "sum() /usr/bin/program". */
    if (!state->is_profile || state->needs_address || !span_cut(line, "() /", &name, &line))
        return false;
    *margin = (Margin){.kind = MARGIN_SYMBOL, .name = name};
    return true;
}

bool margin_is_otool_heading(Span text) {
    span_consume(&text, "Contents of ");
    return span_starts(text, "(__TEXT");
}

/* otool's `_f:` and lldb's "a.out`f:". */
static bool read_apple_heading(MarginState *state, Span line, Margin *margin) {
    Span name = span_before(line, line.size - 1), module;
    if (margin_is_otool_heading(line)) {
        state->is_otool = state->needs_address = true;
        return true;
    }
    if (!span_ends(line, ":") || strchr(";#/", line.data[0]))
        return false;
    if (!state->is_otool && !(span_cut(name, "`", &module, &name) && !span_contains(module, " ") &&
                              !span_contains(module, "\t") && module.size && !span_contains(name, "'")))
        return false;
    *margin = (Margin){.kind = MARGIN_SYMBOL, .name = name};
    return true;
}

/* `go tool objdump` starts a function with "TEXT main.f(SB) /src/main.go". In Go's sources, and in what its
 * compiler prints, a comma follows the name. */
static bool read_go_heading(MarginState *state, Span line, Margin *margin) {
    Span name, after;
    if (line.data[0] == 'T' && span_consume(&line, "TEXT") && is_blank(scan_peek(line)) &&
        span_cut(line, "(SB)", &name, &after)) {
        state->is_go = state->needs_address = true;
        *margin = (Margin){.kind = scan_peek(scan_trim(after)) == ',' ? MARGIN_GO : MARGIN_SYMBOL,
                           .name = scan_trim(name)};
        return true;
    }
    return false;
}

/* "main.go:5  0x47ae00  31c9  XORL CX, CX  // xor %ecx,%ecx"; with -S there is no first column. */
static bool read_go_line(Span rest, Margin *margin) {
    Margin found = {.kind = MARGIN_DUMPED, .has_address = true};
    Span word = {0};
    if (!span_next_word(&rest, &word) ||
        (place_parse(word, &found.source_file, &found.source_line) && !span_next_word(&rest, &word)))
        return false;
    /* A wrapper's line is given as <autogenerated>:1, and padding's as :-1. */
    if ((span_contains(word, ":") && !span_next_word(&rest, &word)) || !span_starts(word, "0x") ||
        !margin_read_address(word, &found.address))
        return false;
    if (!span_cut(rest, "// ", &word, &found.text))
        found.kind = span_ends(scan_trim(rest), "?") ? MARGIN_NOTHING : MARGIN_GO;
    found.text = scan_trim(span_before(found.text, span_find(found.text, "\t")));
    *margin = found;
    return true;
}

/* objdump -l writes "/src/a.c:5 (discriminator 1)", and llvm-objdump "; /src/a.c:5". */
static bool read_source_place(Span line, Margin *margin) {
    span_consume(&line, "; ");
    if (line.size == 0 || is_blank(line.data[0]))
        return false;
    line = scan_trim(line);
    if (span_ends(line, ")"))
        line = span_before(line, span_find(line, " (discriminator "));
    return place_parse(line, &margin->source_file, &margin->source_line);
}

bool margin_is_file_heading(Span line) {
    return memchr(line.data, ':', line.size) &&
           (span_contains(line, ":     file format ") || span_contains(line, ":\tfile format "));
}

static bool read_heading(MarginState *state, Span line, Margin *margin) {
    static const char *const openings[] = {"Archive : ", "In archive ",      "Address range ", "(gdb)",
                                           "(lldb)",     "Reading symbols ", "-----",          "..."};
    Span name;
    *margin = (Margin){.kind = MARGIN_NOTHING};
    if (span_starts(line, "Disassembly of ")) {
        margin->kind = MARGIN_SECTION;
        return true;
    }
    if (span_is(line, "SYMBOL TABLE:") || span_is(line, "DYNAMIC SYMBOL TABLE:")) {
        state->is_in_symbols = true;
        return true;
    }
    if (span_consume(&line, "Dump of assembler code ")) {
        state->needs_address = true;
        if (span_consume(&line, "for function ") && span_ends(line, ":"))
            *margin = (Margin){.kind = MARGIN_SYMBOL, .name = span_before(line, line.size - 1)};
        return true;
    }
    if (span_starts(line, "End of assembler dump")) {
        state->needs_address = false;
        return true;
    }
    if (!state->needs_address && take_symbol(&(Span){line.data, line.size}, &name) && span_ends(line, ">:") &&
        !span_contains(span_before(line, span_find(line, ">::")), " as ")) {
        *margin = (Margin){.kind = MARGIN_SYMBOL, .name = name};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (line.data[0] == openings[i][0] && span_starts(line, openings[i]))
            return true;
    if (margin_is_file_heading(line)) {
        margin->kind = MARGIN_FILE;
        return true;
    }
    return read_profile_heading(state, line, margin) || read_apple_heading(state, line, margin) ||
           read_go_heading(state, line, margin);
}

/* Bytes or an address alone on a line, as a copy from Compiler Explorer's binary view has them. */
static bool is_only_numbers(Span line) {
    bool has_digit = false;
    for (size_t i = 0; i < line.size; i++) {
        if (!is_hex_digit(line.data[i]) && !is_blank(line.data[i]))
            return false;
        has_digit |= is_digit(line.data[i]);
    }
    return has_digit && scan_while(&(Span){line.data, line.size}, is_not_blank).size != 1 &&
           (line.size <= 2 || line.data[2] == ' ' || !memchr(line.data, ' ', line.size));
}

/* lldb puts "a.out[0x1130]" for the address until the program runs, and MSVC's /FAc puts five digits. */
static Span skip_other_address(Span rest, Margin *margin) {
    enum { MSVC_DIGITS = 5 };
    uint64_t offset = 0;
    if (rest.size > MSVC_DIGITS + 2 && rest.data[MSVC_DIGITS] == '\t' && is_digit(rest.data[0]) &&
        margin_read_address(span_before(rest, MSVC_DIGITS), &offset))
        return span_from(rest, MSVC_DIGITS + 1);
    Span module, address, after;
    if (!memchr(rest.data, '<', rest.size) || !span_cut(rest, "[0x", &module, &after) ||
        span_contains(module, " ") || span_contains(module, "\t") ||
        !span_cut(after, "] <+", &address, &after) || !span_cut(after, ">:", &module, &after) ||
        !margin_read_address(address, &margin->address))
        return rest;
    margin->has_address = true;
    return after;
}

static Margin read_after_columns(MarginState *state, Isa isa, Span line, Span rest, bool is_profiled) {
    Margin margin = {.kind = MARGIN_NOTHING};
    rest = skip_other_address(rest, &margin);
    if (margin.has_address) {
        margin.kind = MARGIN_DUMPED;
        finish_dumped(&margin, isa, rest);
        return margin;
    }
    if (state->is_profile || span_starts(rest, "=>") || span_starts(rest, "->")) {
        span_consume(&rest, "=>");
        scan_while(&rest, is_drawing);
    }
    size_t column = state->is_profile ? text_width((Span){line.data, (size_t)(rest.data - line.data)}) : 0;
    if (rest.size == 0 || read_addressed(state, isa, rest, &margin) || read_heading(state, rest, &margin)) {
        if (margin.kind == MARGIN_SYMBOL)
            state->source_column = margin.has_address ? column : 0;
        return margin;
    }
    /* perf puts a source line's number before the symbol. */
    Span numbered = rest;
    if (is_profiled && scan_while(&numbered, is_digit).size &&
        read_addressed(state, isa, scan_trim(numbered), &margin) && margin.kind == MARGIN_SYMBOL)
        return margin;
    if (state->needs_address || (column && column == state->source_column) || is_only_numbers(rest))
        return (Margin){.kind = MARGIN_NOTHING};
    /* Bytes without an address are told from a mnemonic by a digit, or by the gap after them. */
    Span after = rest;
    if (skip_bytes(isa, &after) && is_letter(scan_peek(after)) &&
        (is_digit(rest.data[0]) || is_digit(rest.data[1]) || after.data[-1] == '\t' ||
         after.data - rest.data > 5))
        return (Margin){.kind = MARGIN_DUMPED, .text = after};
    return (Margin){.kind = state->is_profile ? MARGIN_DUMPED : MARGIN_PLAIN, .text = rest};
}

static Margin read_any_line(MarginState *state, Isa isa, Span line) {
    Margin margin = {.kind = MARGIN_NOTHING};
    Span rest = scan_trim(line), columns = {0}, place;
    state->is_in_symbols &= rest.size > 0;
    if (state->is_in_symbols)
        return (Margin){.kind = MARGIN_ENTRY, .text = line};
    if ((state->is_go && read_go_line(rest, &margin)) ||
        (state->needs_address && !state->is_profile && read_source_place(line, &margin)))
        return margin;
    /* `go build -gcflags=-S` */
    if (span_starts(rest, "0x0000 00000 ("))
        return (Margin){.kind = MARGIN_GO};
    const bool is_profiled = take_percentages(state, &rest, &columns);
    margin = read_after_columns(state, isa, line, rest, is_profiled);
    if (!state->is_profile)
        return margin;
    margin.share = read_share(state, columns);
    if (span_cut(margin.text, "// ", &rest, &place))
        place_parse(scan_trim(place), &margin.source_file, &margin.source_line);
    return margin;
}

/* "  2f3a0:  add a0, a1" */
static bool read_usual_dumped(Isa isa, Span rest, Margin *margin) {
    if (scan_while(&rest, is_blank).size == 0)
        return false;
    if (!take_address(&rest, &margin->address) || !span_consume(&rest, ":") || !is_blank(scan_peek(rest)))
        return false;
    margin->kind = MARGIN_DUMPED;
    margin->has_address = true;
    margin->source_line = 0;
    margin->share = (SampleShare){0};
    finish_dumped(margin, isa, scan_trim_end(rest));
    return true;
}

/* "  mov a0, a1" or "  .loc 1 5". No heading starts so and lacks both marks, and no address or byte does. */
static bool read_usual_source(Span line, Margin *margin) {
    const Span text = scan_trim(line);
    const char first = scan_peek(span_from(text, scan_peek(text) == '.'));
    Span after = text;
    scan_while(&after, is_hex_digit);
    if (first < 'a' || first > 'z' || !is_name_character(scan_peek(after)) ||
        memchr(text.data, ':', text.size) || memchr(text.data, '&', text.size))
        return false;
    *margin = (Margin){.kind = MARGIN_PLAIN, .text = text};
    return true;
}

/* Nearly every line of a large file is of one of two kinds, which are tried before all else. */
void margin_read(MarginState *state, Isa isa, Span line, Margin *margin) {
    if (state->is_profile || state->is_go || state->is_in_symbols ||
        !(state->needs_address ? read_usual_dumped(isa, line, margin) : read_usual_source(line, margin)))
        *margin = read_any_line(state, isa, line);
}
