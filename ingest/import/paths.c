/* Latency paths: from a file's way of naming operands to the form's, and on to JSON. */
#include "ingest/import/steps.h"

#include "base/json.h"

#include <string.h>

static PathEnd end_at(const Instruction *line, size_t operand) {
    return line->operands[operand].kind == OPERAND_MEMORY ? path_named("address") : path_operand(operand);
}

/* An alias may leave operands out or move them, so its indices hold only where it has the form's shape. */
static PathEnd bind_operand(const Instruction *written, const Instruction *canonical, size_t operand) {
    const bool is_same_shape = strcmp(written->mnemonic, canonical->mnemonic) == 0 ||
                               strcmp(written->pattern, canonical->pattern) == 0;
    if (!is_same_shape || operand >= written->operand_count || operand >= canonical->operand_count ||
        written->operands[operand].kind != canonical->operands[operand].kind)
        return path_unknown();
    return end_at(canonical, operand);
}

static bool repeats_register(const Instruction *line, size_t operand) {
    const Operand *const later = &line->operands[operand];
    for (size_t i = 0; later->kind == OPERAND_REGISTER && i < operand; i++) {
        const Operand *const earlier = &line->operands[i];
        if (earlier->kind == OPERAND_REGISTER &&
            register_same(&line->registers[earlier->first_register], &line->registers[later->first_register]))
            return true;
    }
    return false;
}

/* LLVM's own order has the destination first, a tied register once, and an x86 mask after the destination. */
static size_t list_slots(const Instruction *line, PathEnd slots[MAX_REGISTERS]) {
    const bool is_x86 = line->isa == ISA_X86_64;
    size_t count = 0;
    for (size_t i = 0; i < line->operand_count; i++) {
        const size_t index = is_x86 ? line->operand_count - 1 - i : i;
        const Operand *const operand = &line->operands[index];
        if (operand->register_count == 0 || repeats_register(line, index))
            continue;
        slots[count++] = operand->kind == OPERAND_MEMORY ? path_named("memory") : path_operand(index);
        const Register *const last = &line->registers[operand->first_register + operand->register_count - 1];
        if (is_x86 && last->place == PLACE_MASK)
            slots[count++] = path_named("mask");
    }
    return count;
}

void row_bind_paths(Import *import, ImportRow *row, Span line) {
    Instruction canonical;
    Instruction written;
    PathEnd slots[MAX_REGISTERS];
    const Isa isa = row->form.isa;
    const bool is_parsed = instruction_parse(isa, SYNTAX_DEFAULT, span_of(row->form.assembly), &canonical);
    const bool by_slot = is_parsed && row->slot_count > 0 && list_slots(&canonical, slots) == row->slot_count;
    const bool by_line =
        is_parsed && row->slot_count == 0 && instruction_parse(isa, row->syntax, span_trim(line), &written);
    const ImportPath *path = row->paths;
    for (row->paths = NULL; path; path = path->next) {
        PathEnd ends[] = {path->from, path->to};
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            const size_t operand = (size_t)ends[i].operand;
            if (ends[i].operand == NO_OPERAND)
                continue;
            if (by_slot && operand < row->slot_count)
                ends[i] = slots[operand];
            else
                ends[i] = by_line ? bind_operand(&written, &canonical, operand) : path_unknown();
        }
        row_add_path(import, row, ends[0], ends[1], path->min, path->max);
    }
}

static void add_end(Buffer *json, const char *key, PathEnd end) {
    json_add_key(json, key);
    if (end.operand == NO_OPERAND)
        json_add_text(json, end.name);
    else
        json_add_number(json, end.operand);
}

void row_finish_paths(Import *import, ImportRow *row) {
    Buffer json = {0};
    bool is_longest_bounded = false;
    bool is_longest_exact = false;
    for (const ImportPath *path = row->paths; path; path = path->next) {
        buffer_add_text(&json, json.size ? ",{" : "[{");
        add_end(&json, "from", path->from);
        add_end(&json, "to", path->to);
        json_add_key(&json, "min");
        json_add_number(&json, path->min);
        json_add_key(&json, "max");
        json_add_number(&json, path->max);
        buffer_add_text(&json, path->next ? "}" : "}]");
        is_longest_bounded |= path->max == row->cost.latency && isnan(path->min);
        is_longest_exact |= path->max == row->cost.latency && !isnan(path->min);
    }
    row->cost.latency_paths = arena_take(&import->arena, &json);
    if (is_longest_bounded && !is_longest_exact)
        row_add_note(import, row, "the latency is an upper bound");
}
