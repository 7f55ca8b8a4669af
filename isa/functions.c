#include "isa/functions.h"

#include "base/text.h"
#include "isa/scan.h"
#include "isa/symbols.h"

/* The labels that compilers make up: .L3 on ELF, LBB0_2 and Ltmp1 on Mach-O; and numbered ones. */
static bool is_local_label(Span name) {
    char first = scan_peek(name);
    if (first != 'L' && first != 'l')
        return first == '.' || first == '$' || is_digit(first);
    return (first == 'L' || span_starts(name, "ltmp") || span_starts(name, "lCPI")) &&
           is_digit(name.data[name.size - 1]);
}

/* Without directives, a label starts a function unless control falls through or branches to it. */
static bool starts_function(const FunctionTracker *tracker, Span name) {
    if (!tracker->is_open || map_find(&tracker->declared, name, NULL))
        return true;
    if (tracker->was_declared || map_find(&tracker->targets, name, NULL))
        return false;
    return tracker->has_local_labels || span_contains(name, "(") || tracker->last_flow == FLOW_RETURN ||
           tracker->last_flow == FLOW_JUMP;
}

/* NASM's `.loop` in `f` is the symbol `f.loop`. Compilers name their copies and closures of `f` likewise. */
static bool is_nested_label(const FunctionTracker *tracker, Span name) {
    static const char copies[] =
        "cold* part.* isra.* constprop.* lto_priv.* llvm.* localalias* resolver default "
        "arch_* avx* sse* specialized.* _* func* deferwrap* gowrap* abi0* [0-9]*";
    const Span function = buffer_span(&tracker->name);
    return function.size && name.size > function.size + 1 && name.data[function.size] == '.' &&
           span_equal(span_before(name, function.size), function) &&
           !text_matches_any(span_of(copies), span_from(name, function.size + 1));
}

static bool is_padding(Isa isa, Span text) {
    const Span mnemonic = instruction_mnemonic(isa, text);
    return span_starts(mnemonic, "nop") || span_is(mnemonic, "int3") || span_is(mnemonic, "udf") ||
           span_is(mnemonic, "unimp") || (span_is(mnemonic, "xchg") && span_ends(text, "ax,%ax"));
}

void function_tracker_start(FunctionTracker *tracker, Span name) {
    buffer_truncate(&tracker->name, 0);
    buffer_add(&tracker->name, name);
    tracker->failed |= tracker->name.failed;
    map_release(&tracker->targets);
    tracker->is_open = true;
    tracker->was_declared = map_find(&tracker->declared, name, NULL);
    tracker->last_flow = FLOW_NEXT;
    tracker->has_end = false;
}

bool function_tracker_take_label(FunctionTracker *tracker, Span name) {
    /* LZ4_read32 only looks like a compiler's label. */
    const bool is_local =
        is_local_label(name) && !(scan_peek(name) == 'L' && map_find(&tracker->declared, name, NULL));
    tracker->has_local_labels |= is_local && !is_digit(scan_peek(name));
    if (is_local || tracker->is_in_data || !starts_function(tracker, name))
        return false;
    function_tracker_start(tracker, name);
    return true;
}

/* A disassembly shows the labels of hand-written code as symbols too. Its table tells them apart. */
static bool is_inner_label(const FunctionTracker *tracker, const Margin *symbol) {
    if (tracker->name.size == 0 || tracker->has_end)
        return tracker->name.size > 0 && symbol->address < tracker->end;
    return (tracker->last_flow != FLOW_RETURN && tracker->last_flow != FLOW_JUMP) ||
           map_find(&tracker->targets, symbol->name, NULL);
}

bool function_tracker_take_symbol(FunctionTracker *tracker, const Margin *symbol) {
    const Span name = symbol->name;
    size_t size = 0;
    const bool is_listed = map_find(&tracker->symbol_sizes, span_before(name, span_find(name, "@")), &size);
    if (size == 0 && (is_local_label(name) || is_nested_label(tracker, name) ||
                      (is_listed && is_inner_label(tracker, symbol))))
        return false;
    function_tracker_start(tracker, name);
    tracker->has_end = size && symbol->has_address && !span_ends(name, "@plt");
    tracker->end = symbol->address + size;
    return true;
}

bool function_tracker_take_address(FunctionTracker *tracker, Isa isa, const Margin *instruction) {
    if (!tracker->has_end || !instruction->has_address || instruction->address < tracker->end ||
        tracker->name.size == 0 || is_padding(isa, instruction->text))
        return false;
    function_tracker_start(tracker, span_of(""));
    return true;
}

void function_tracker_note_flow(FunctionTracker *tracker, Isa isa, const Margin *margin, Flow flow) {
    if (margin->kind != MARGIN_DUMPED || tracker->last_flow == FLOW_NEXT || flow != FLOW_NEXT ||
        !is_padding(isa, margin->text))
        tracker->last_flow = flow;
}

void function_tracker_declare(FunctionTracker *tracker, Span name) {
    tracker->failed |= !map_put(&tracker->declared, name, 0);
}

void function_tracker_read_directive(FunctionTracker *tracker, Span name, Span operand) {
    if (scan_is(name, ".size") || scan_is(name, ".cfi_endproc"))
        tracker->is_open &= tracker->is_in_data;
    else if (scan_is(name, ".globl") || scan_is(name, ".global") || scan_is(name, ".type"))
        function_tracker_declare(tracker, operand);
    else if (scan_is(name, ".section") || scan_is(name, ".pushsection"))
        tracker->is_in_data = text_matches_any(span_of(".rodata* .rdata* .data* .bss* __DATA"), operand);
    else if (scan_is(name, ".data") || scan_is(name, ".bss"))
        tracker->is_in_data = true;
    else if (scan_is(name, ".text") || scan_is(name, ".popsection") || scan_is(name, ".previous"))
        tracker->is_in_data = false;
}

void function_tracker_note_target(FunctionTracker *tracker, Span name, bool is_symbol) {
    if (is_symbol ? map_find(&tracker->symbol_sizes, name, NULL) : !is_local_label(name))
        tracker->failed |= !map_put(&tracker->targets, name, 0);
}

void function_tracker_read_entry(FunctionTracker *tracker, Span line) {
    SymbolEntry entry;
    size_t size = 0;
    if (!symbol_entry_parse(line, &entry) || !(entry.is_label || (entry.is_function && entry.size)))
        return;
    /* Static functions may share a name. */
    map_find(&tracker->symbol_sizes, entry.name, &size);
    if (entry.is_function && entry.size > size)
        size = (size_t)entry.size;
    tracker->failed |= !map_put(&tracker->symbol_sizes, entry.name, size);
}

void function_tracker_release(FunctionTracker *tracker) {
    buffer_release(&tracker->name);
    map_release(&tracker->declared);
    map_release(&tracker->targets);
    map_release(&tracker->symbol_sizes);
}
