/* The instruction dumps that InstLatx64 collects:
 * `Inst 1798 AVX : {VEX} VADDPS ymm, ymm, ymm   L: 0.79ns= 3.00c  T: 0.13ns= 0.500c`. */
#include "ingest/import/importer.h"
#include "ingest/import/intel.h"

#include "base/text.h"
#include "cores/identity.h"
#include "isa/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool fits(const char *patterns, Span text) {
    return text_matches_any(span_of(patterns), text);
}

/* What follows the row's number and extension. */
static bool find_row(Span line, Span *rest) {
    line = span_trim(line);
    span_consume(&line, "Inst");
    line = span_trim(line);
    const size_t size = line.size;
    intel_take_number(&line);
    Span extension;
    return line.size < size && line.size > 0 && isspace((unsigned char)line.data[0]) &&
           span_cut(line, ":", &extension, rest) && !span_contains(span_trim(extension), " ");
}

static bool recognises(Span text) {
    Span line;
    Span rest;
    while (span_next_line(&text, &line)) {
        if (find_row(line, &rest) && span_contains(rest, "L:") && span_contains(rest, "T:") &&
            span_contains(rest, "ns="))
            return true;
    }
    return false;
}

/* The word after `key`, past a colon. */
static Span header_value(Span text, const char *key) {
    Span rest = span_trim(span_from(text, span_find(text, key) + strlen(key)));
    Span word = {0};
    span_consume(&rest, ":");
    span_next_word(&rest, &word);
    return word;
}

/* The low 64 bits of a number such as 0x00ff:00ff or 00A20F12h. */
static uint64_t parse_hex(Span word) {
    uint64_t value = 0;
    span_consume(&word, "0x");
    for (size_t i = 0; i < word.size; i++)
        if (is_hex_digit(word.data[i]))
            value = value << 4 | hex_digit_value(word.data[i]);
    return value;
}

/* As CPUID's leaf 0x1a gives them. */
typedef enum { CORE_ONLY_KIND = 0, CORE_EFFICIENT = 0x20, CORE_FAST = 0x40 } CoreType;

static const char *core_of(Import *import, CpuidFacts *facts, CoreType type) {
    facts->core_type = (uint32_t)type << 24;
    const CoreIdentity identity = identity_from_cpuid(facts);
    Span name;
    return identity_core(&identity, &name) ? arena_copy(&import->arena, name) : NULL;
}

/* NULL where the CPUID is not known, or a hybrid chip's file does not tell which kind of core ran. */
static const char *stated_core(Import *import, Span text) {
    const bool is_report = span_contains(text, "CPUID Revision");
    CpuidFacts facts = {
        .signature = parse_hex(header_value(text, is_report ? "CPUID Revision" : "CoreType")) & 0x0fffffff};
    snprintf(facts.vendor, sizeof facts.vendor, "%.*s",
             SPAN_ARGS(header_value(text, is_report ? "CPUID Manufacturer" : "Vendor")));
    const uint64_t used =
        parse_hex(header_value(span_from(text, span_find(text, "Instruction Latency")), "ProcMask"));
    const uint64_t efficient = parse_hex(header_value(text, "ECoreMask"));
    if (used && efficient)
        return core_of(import, &facts, used & efficient ? CORE_EFFICIENT : CORE_FAST);
    return core_of(import, &facts, CORE_EFFICIENT) ? NULL : core_of(import, &facts, CORE_ONLY_KIND);
}

typedef struct {
    Buffer text;
    bool has_number; /* xmm1, r2_32: operands without one are all the same register */
    size_t registers;
    bool is_evex;
    bool is_known;
} Line;

static void add_address(Line *line, Span address) {
    Span inner = span_from(span_before(address, address.size - 1), 1);
    if (fits("[xyz]m32 [xyz]m64", inner)) {
        buffer_format(&line->text, "[rdi + 4*%cmm7]", inner.data[0]);
    } else if (fits("m[0-9]* mem*", inner)) {
        span_consume(&inner, span_starts(inner, "mem") ? "mem" : "m");
        intel_add_memory(&line->text, intel_take_number(&inner));
    } else {
        const bool has_base = span_starts(inner, "r");
        buffer_format(&line->text, "[%s%s%s]",
                      span_starts(inner, "rip") ? "rip"
                      : has_base                ? "rdi"
                                                : "0",
                      span_contains(inner, "*")                 ? " + 8*rsi"
                      : span_contains(span_from(inner, 1), "r") ? " + rsi"
                                                                : "",
                      span_contains(inner, "disp8")    ? " + 8"
                      : span_contains(inner, "disp32") ? " + 4096"
                                                       : "");
    }
}

static void add_register(Line *line, Span name) {
    line->registers++;
    if (span_consume(&name, "r")) {
        int64_t bits = intel_take_number(&name);
        const size_t number = span_consume(&name, "_") ? (size_t)bits : 1;
        bits = name.size && isdigit((unsigned char)name.data[0]) ? intel_take_number(&name) : bits;
        line->has_number |= number > 1;
        line->is_known &= intel_add_general(&line->text, bits, number - 1);
        return;
    }
    const char letter = name.data[0];
    while (name.size && isalpha((unsigned char)name.data[0]))
        name = span_from(name, 1);
    span_consume(&name, "_");
    const int64_t number = intel_take_number(&name);
    line->has_number |= number > 1;
    buffer_format(&line->text, "%c%s%d", letter,
                  letter == 'k'   ? ""
                  : letter == 'm' ? "m"
                                  : "mm",
                  (number ? (int)number : 1) +
                      (line->is_evex && strchr("xyz", letter) ? INTEL_FIRST_EVEX : 0));
}

static void add_operand(Line *line, Span operand) {
    const Span masks = span_from(operand, span_find(operand, "{"));
    operand = span_trim(span_before(operand, operand.size - masks.size));
    if (span_starts(operand, "[") && span_ends(operand, "]")) {
        add_address(line, operand);
    } else if (fits("r8 r8l r16 r32 r64 r[1-4]_* [xyz] [xyz]m [xyz]mm [xyz]m[1-7] [xyz]mm[1-7] mm mm[1-7] k "
                    "k[1-7] mm_[1-7] [xyz]mm_[1-7]",
                    operand)) {
        add_register(line, operand);
    } else if (fits("m[0-9]*", operand) && span_consume(&operand, "m")) {
        intel_add_memory(&line->text, intel_take_number(&operand));
    } else if (fits("i8 im8 imm8* imm16* imm32* imm64", operand)) {
        operand = span_from(operand, strspn(operand.data, "im"));
        intel_add_immediate(&line->text, intel_take_number(&operand));
    } else if (fits("[0-9][0-9]h", operand)) {
        buffer_format(&line->text, "0x%.2s", operand.data);
    } else {
        line->is_known &= fits("al ax eax rax cl st st(i) [0-9]", operand);
        buffer_add(&line->text, span_is(operand, "st(i)") ? span_of("st(1)") : operand);
    }
    if (masks.size)
        buffer_add_text(&line->text, span_contains(masks, "{z}") ? " {k7} {z}" : " {k7}");
}

static void add_mnemonic(Line *line, Span *label) {
    Span word = {0};
    while (span_next_word(label, &word) && fits("{*} LOCK", word)) {
        line->is_evex |= span_is(word, "{EVEX}");
        buffer_add_text(&line->text, span_is(word, "{VEX}")  ? "{vex} "
                                     : span_is(word, "LOCK") ? "lock "
                                                             : "");
    }
    /* FDIV80 is fdiv at the default precision. */
    word.size -= fits("F*80", word) ? 2 : 0;
    for (size_t i = 0; i < word.size; i++)
        buffer_add_char(&line->text, (char)tolower((unsigned char)word.data[i]));
}

/* A zero; small operands of a division, whose first row has the largest; and for `lea` a long displacement,
 * no base or nothing else. */
static double oddness_of(const ImportRow *row) {
    const Span label = span_of(row->label);
    if (span_contains(label, "DIV r"))
        return (double)row->line;
    return fits("*_0* *LEA*disp32] *LEA*[[]r??] *ASP?LEA*", label) ? 2 : 0;
}

/* Words after the last operand tell the values that it held. */
static void read_operands(Import *import, ImportRow *row, Span label) {
    Line line = {.is_known = true};
    add_mnemonic(&line, &label);
    label = span_trim(span_before(label, span_find(label, "<")));
    Span operand;
    for (const char *separator = " "; span_next_field(&label, ',', &operand); separator = ", ") {
        Span values;
        operand = span_trim(operand);
        if (span_starts(operand, "r") && span_cut(operand, " ", &operand, &values))
            row_add_note(import, row,
                         arena_format(&import->arena, "operand values: %.*s", SPAN_ARGS(span_trim(values))));
        buffer_add_text(&line.text, operand.size ? separator : "");
        if (operand.size)
            add_operand(&line, operand);
    }
    /* Long labels leave their immediate out. */
    row->lines = arena_format(&import->arena, "%s\n%s, 2", buffer_text(&line.text), buffer_text(&line.text));
    row->syntax = SYNTAX_INTEL;
    Instruction parsed;
    if (instruction_parse(ISA_X86_64, SYNTAX_INTEL, buffer_span(&line.text), &parsed))
        row_set_registers(import, row, parsed.registers, parsed.register_count);
    /* A multiplication has a row for each half of its result. */
    row->complements = fits("*MUL*upd *MUL*(*)", span_of(row->label));
    row->same_registers = line.registers > 1 && !line.has_number;
    row->distance = row->same_registers + oddness_of(row);
    if (!line.is_known)
        row_leave_unmatched(row, "the label has an operand of no known class");
    import->arena.failed |= line.text.failed;
    buffer_release(&line.text);
}

static bool is_sequence(Span label) {
    size_t names = 0;
    Span rest = label;
    for (Span word; span_next_word(&rest, &word);)
        names += fits("[A-Z][A-Z][A-Z]* OR", word) && !fits("LOCK EAX", word);
    bool is_in_address = false;
    for (size_t i = 0; i < label.size; i++) {
        is_in_address = label.data[i] == '[' || (is_in_address && label.data[i] != ']');
        names += label.data[i] == '+' && !is_in_address && !span_starts(span_from(label, i), "+1");
    }
    return names > 1 || span_contains(label, "pair") || fits("[0-9]x[A-Z]* [0-9][0-9]x[A-Z]*", label);
}

static const char *skip_reason(Span label) {
    if (is_sequence(label))
        return "it is a sequence of instructions";
    if (fits("*[[]m*+*", label))
        return "it is an unaligned access";
    return fits("*([0-9x]* *=*", label) ? "it has special operand values" : NULL;
}

/* `0.79ns= 3.00c`, or a remark in brackets. */
static bool parse_cycles(Span text, double *cycles, bool *is_given) {
    Span time;
    text = span_trim(text);
    *is_given = !span_starts(text, "[");
    return !*is_given || (span_cut(text, "=", &time, &text) && span_cut(text, "c", &text, &time) &&
                          import_parse_number(text, cycles));
}

enum { LABEL_SIZE = 128 };

/* Takes out the spaces that line labels up. */
static Span squeeze(Span label, char tidy[LABEL_SIZE]) {
    size_t size = 0;
    for (Span word; span_next_word(&label, &word) && size + word.size + 2 < LABEL_SIZE;)
        size += (size_t)snprintf(tidy + size, LABEL_SIZE - size, "%s%.*s", size ? " " : "", SPAN_ARGS(word));
    tidy[size] = '\0';
    return (Span){tidy, size};
}

/* Cores that remove a move between two registers still run one from a register to itself. */
static void read_latency(Import *import, ImportRow *row, double cycles) {
    if (row->same_registers && cycles > 0 && cycles < 1.1 &&
        fits("*MOV?r32,?r32 *MOV?r64,?r64 *MOVZX?r[36]?,?r8 *MOV[AU]P[SD]?* *MOVDQ[AU]*",
             span_of(row->label)))
        row_add_unnamed_path(import, row, figure_at_most(cycles));
    else
        row_set_chain(import, row, cycles);
}

static void review_rthroughput(Import *import, ImportRow *row) {
    const Span label = span_of(row->label);
    const Cost *const cost = &row->cost;
    const bool is_serial = cost->rthroughput.max >= LEAST_CHAIN_CYCLES * cost->latency.max;
    if (is_serial && cost->rthroughput.max > 2.5 && fits("*16*imm16 *ax,?imm16", label))
        row_mark_suspect(row,
                         "it mostly times the decoder, which a 16-bit immediate stalls in so long a loop");
    else if (is_serial && fits("*?al,* *ax,*", label))
        row_bound_rthroughput(import, row, "the flags or a fixed register chained the loop");
}

static bool read_row(Import *import, size_t number, Span text, ImportCore *core, Error *error) {
    Span label;
    Span latency;
    Span throughput;
    const bool is_timed =
        span_cut(text, "L:", &label, &latency) && span_cut(latency, "T:", &latency, &throughput);
    const bool is_bandwidth = !is_timed && span_cut(text, "BW in ", &label, &latency);
    char tidy[LABEL_SIZE];
    label = squeeze(label, tidy);
    ImportRow *const row = import_add_row(import, number, label, core, error);
    if (!row)
        return false;
    const char *const reason = is_bandwidth ? "it gives a bandwidth, not a time" : skip_reason(label);
    double cycles[2];
    bool is_given[2];
    if (!is_bandwidth && (!is_timed || !parse_cycles(latency, &cycles[0], &is_given[0]) ||
                          !parse_cycles(throughput, &cycles[1], &is_given[1])))
        return FAIL_AT(import, number, error,
                       "the row does not end as in `L: 0.79ns= 3.00c  T: 0.13ns= 0.500c`. Mend or remove it");
    if (is_bandwidth || reason) {
        row_skip(row, reason);
        return true;
    }
    read_operands(import, row, label);
    if (is_given[0])
        read_latency(import, row, cycles[0]);
    if (is_given[1] && row_set_rthroughput(import, row, cycles[1]))
        review_rthroughput(import, row);
    return true;
}

static bool read_file(Import *import, Error *error) {
    Span text = buffer_span(&import->text);
    ImportCore *const core = import_choose_core(import, stated_core(import, text), &(Isa){ISA_X86_64}, error);
    bool ok = core != NULL;
    bool is_other_cpu = false;
    Span line;
    for (size_t number = 1; ok && span_next_line(&text, &line); number++) {
        Span rest;
        is_other_cpu |= import->rows.count > 0 && span_contains(line, "[ CPU #");
        if (!find_row(line, &rest))
            continue;
        ok = read_row(import, number, rest, core, error);
        if (ok && is_other_cpu)
            row_skip(&import->rows.items[import->rows.count - 1],
                     "it is of a second CPU, which may be another kind of core");
    }
    return ok;
}

const Importer instlatx64_importer = {
    .format = "InstLatx64 text",
    .source = "InstLatx64",
    .method = "AIDA64's timed loops",
    .chains_itself = true,
    .recognises = recognises,
    .read = read_file,
};
