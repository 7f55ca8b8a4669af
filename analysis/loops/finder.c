#include "analysis/loops/finder.h"

#include <string.h>

#define NOWHERE SIZE_MAX

enum { TEXT_LIMIT = 16 * 1024 * 1024, LONGEST_LABEL = 256 };

Span loop_finder_text(const LoopFinder *finder, KeptText text) {
    return span_before(span_from(buffer_span(&finder->text), text.start), text.size);
}

static KeptText keep_text(LoopFinder *finder, Span text) {
    const KeptText kept = {finder->text.size, text.size};
    if (text.size > 0)
        buffer_add(&finder->text, text);
    return kept;
}

void loop_finder_reset(LoopFinder *finder) {
    finder->lines.count = 0;
    finder->labels.count = 0;
    finder->has_forgotten = false;
    map_release(&finder->last_label);
    map_release(&finder->forgotten_labels);
    buffer_truncate(&finder->text, 0);
}

static bool push_label(LoopFinder *finder, Span name, size_t line_index) {
    return ARRAY_PUSH(&finder->labels, (KeptLabel){keep_text(finder, name), line_index}) &&
           map_put(&finder->last_label, name, finder->labels.count - 1);
}

static bool forget_older_half(LoopFinder *finder) {
    LoopFinder old = *finder;
    *finder = (LoopFinder){.has_forgotten = true,
                           .instruction_count = old.instruction_count,
                           .forgotten_labels = old.forgotten_labels,
                           .first_address = old.first_address,
                           .overlong_count = old.overlong_count,
                           .overlong_line = old.overlong_line};
    old.forgotten_labels = (Map){0};
    const size_t first = (old.lines.count + 1) / 2;
    bool is_kept = true;
    for (size_t i = first; is_kept && i < old.lines.count; i++) {
        KeptLine line = old.lines.items[i];
        line.text = keep_text(finder, loop_finder_text(&old, line.text));
        line.target = keep_text(finder, loop_finder_text(&old, line.target));
        is_kept = ARRAY_PUSH(&finder->lines, line);
    }
    ARRAY_EACH (const KeptLabel, label, &old.labels)
        if (is_kept && label->line_index >= first &&
            old.labels.items + old.labels.count - label <= LONGEST_LOOP)
            is_kept = push_label(finder, loop_finder_text(&old, label->name), label->line_index - first);
        else if (map_count(&finder->forgotten_labels) < LONGEST_LOOP && label->name.size <= LONGEST_LABEL)
            is_kept = is_kept && map_put(&finder->forgotten_labels, loop_finder_text(&old, label->name), 0);
    loop_finder_release(&old);
    return is_kept;
}

static inline bool make_room(LoopFinder *finder) {
    return (finder->lines.count + finder->labels.count < 4 * (size_t)LONGEST_LOOP &&
            finder->text.size < TEXT_LIMIT) ||
           forget_older_half(finder);
}

bool loop_finder_add_label(LoopFinder *finder, Span name, Error *error) {
    return (make_room(finder) && push_label(finder, name, finder->lines.count)) || FAIL_MEMORY(error);
}

static size_t find_address(const LoopFinder *finder, uint64_t address) {
    size_t low = 0;
    size_t high = finder->lines.count;
    if (address > finder->lines.items[high - 1].address)
        return NOWHERE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (finder->lines.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_found = low < finder->lines.count && finder->lines.items[low].has_address &&
                          finder->lines.items[low].address == address;
    return is_found ? low : NOWHERE;
}

/* The first label that names a line after `index`. */
static size_t first_label_after(const LoopFinder *finder, size_t index) {
    size_t low = 0;
    size_t high = finder->labels.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (finder->labels.items[middle].line_index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_branch(Flow flow) {
    return flow == FLOW_CONDITIONAL || flow == FLOW_JUMP;
}

/* The index of the line that the branch at `index` leads to, if that has been seen. */
static size_t find_target(const LoopFinder *finder, size_t index) {
    const KeptLine *const branch = &finder->lines.items[index];
    if (!is_branch(branch->flow))
        return NOWHERE;
    const Span name = loop_finder_text(finder, branch->target);
    size_t label = 0;
    if (name.size == 0 || !map_find(&finder->last_label, name, &label))
        return branch->has_target_address ? find_address(finder, branch->target_address) : NOWHERE;
    if (!branch->target_is_ahead)
        return finder->labels.items[label].line_index;
    for (size_t i = first_label_after(finder, index); i <= label; i++)
        if (span_equal(loop_finder_text(finder, finder->labels.items[i].name), name))
            return finder->labels.items[i].line_index;
    return NOWHERE;
}

/* Links each line that can be reached from `head` to its predecessor on the path that takes the fewest
 * conditional branches. False when `last` is out of reach, as it is when cold code jumps back. */
static bool trace_paths(LoopFinder *finder, size_t head, size_t last) {
    KeptLine *const lines = finder->lines.items;
    size_t furthest = head;
    lines[head].came_from = head;
    lines[head].taken_branches = 0;
    for (size_t i = head; i < last && i <= furthest; i++) {
        if (lines[i].came_from == NOWHERE)
            continue;
        const bool falls_through = lines[i].flow != FLOW_JUMP && lines[i].flow != FLOW_RETURN;
        const size_t next[] = {find_target(finder, i), falls_through ? i + 1 : NOWHERE};
        for (size_t k = 0; k < COUNT_OF(next); k++) {
            if (next[k] <= i || next[k] > last)
                continue;
            while (furthest < next[k])
                lines[++furthest].came_from = NOWHERE;
            const size_t taken = lines[i].taken_branches + (k == 0 && lines[i].flow == FLOW_CONDITIONAL);
            if (lines[next[k]].came_from == NOWHERE || taken <= lines[next[k]].taken_branches) {
                lines[next[k]].came_from = i;
                lines[next[k]].taken_branches = taken;
            }
        }
    }
    return furthest == last;
}

static void sum_up(Loop *loop, const KeptLine *head, const KeptLine *last) {
    loop->place = (SourcePlace){0};
    loop->share = (SampleShare){.is_profiled = head->share.is_profiled, .part = head->share.part};
    loop->unexpanded_line = 0;
    for (const KeptLine *line = head; line <= last; line++) {
        loop->place = line->place.line ? line->place : loop->place;
        loop->share.percent += line->share.percent;
        loop->share.samples += line->share.samples;
        if (line->is_unexpanded && !loop->unexpanded_line)
            loop->unexpanded_line = line->line;
    }
}

static bool collect_path(LoopFinder *finder, size_t head, size_t last) {
    Loop *const loop = &finder->loop;
    const KeptLine *const lines = finder->lines.items;
    loop->lines.count = 0;
    loop->inner_branches = 0;
    for (size_t i = last;; i = lines[i].came_from) {
        if (!ARRAY_PUSH(&loop->lines, &lines[i]))
            return false;
        loop->inner_branches += i != last && lines[i].flow == FLOW_CONDITIONAL;
        if (i == head)
            break;
    }
    ARRAY_REVERSE(&loop->lines);
    loop->first_line = lines[head].line;
    loop->last_line = lines[last].line;
    loop->label = loop_finder_text(finder, lines[last].target);
    loop->bypassed_lines = last - head + 1 - loop->lines.count;
    loop->is_marked_region = false;
    sum_up(loop, &lines[head], &lines[last]);
    /* The label `1:` reads as an address too, but then the addresses do not grow. */
    if (last > head && (!lines[last].has_address || lines[last].address == lines[head].address))
        for (size_t i = head; i <= last; i++)
            finder->lines.items[i].has_address = false;
    return true;
}

/* In an object file a tail call still leads to itself or to address 0, under the callee's name. */
static bool is_unlinked_tail_call(const ListingItem *item) {
    if (item->flow != FLOW_JUMP || !item->has_target_address)
        return false;
    Span symbol = span_from(item->text, flow_find_annotation(item->text) + 1);
    symbol = span_before(symbol, symbol.size - 1);
    return item->target_address == item->address ||
           (item->target_address == 0 && symbol.size > 0 && symbol.data[0] != '.' &&
            !span_equal(symbol, item->function));
}

static bool keep_line(LoopFinder *finder, const ListingItem *item, const Resolution *resolution) {
    const uint64_t address = item->has_address || finder->lines.count == 0
                                 ? item->address
                                 : finder->lines.items[finder->lines.count - 1].address;
    const KeptText text = keep_text(finder, item->text);
    const KeptText target = keep_text(finder, item->target);
    return !finder->text.failed &&
           ARRAY_PUSH(&finder->lines,
                      (KeptLine){
                          .line = item->line,
                          .ordinal = finder->instruction_count++,
                          .alignment = item->alignment,
                          .is_unexpanded = item->is_unexpanded ||
                                           (item->follows_include && resolution->status == UNRESOLVED),
                          .place = item->place,
                          .share = item->share,
                          .text = text,
                          .syntax = item->syntax,
                          .form = resolution->form,
                          .other_encoding = resolution->other_encoding,
                          .flow = item->flow,
                          .address = address,
                          .has_address = item->has_address,
                          .target = target,
                          .target_is_ahead = item->target_is_ahead,
                          .has_target_address = item->has_target_address,
                          .target_address = item->target_address,
                          .came_from = NOWHERE,
                          .taken_branches = 0,
                      });
}

static void note_overlong(LoopFinder *finder) {
    if (finder->overlong_count++ == 0)
        finder->overlong_line = finder->lines.items[finder->lines.count - 1].line;
}

static bool leads_to_forgotten(const LoopFinder *finder, const ListingItem *item) {
    if (!finder->has_forgotten)
        return false;
    return item->has_target_address
               ? item->target_address >= finder->first_address &&
                     item->target_address < finder->lines.items[0].address
               : !item->target_is_ahead && map_find(&finder->forgotten_labels, item->target, NULL);
}

bool loop_finder_add(LoopFinder *finder, const ListingItem *item, const Resolution *resolution,
                     const Loop **loop, Error *error) {
    *loop = NULL;
    /* Addresses start again in the next section. */
    if (item->has_address && finder->lines.count &&
        item->address < finder->lines.items[finder->lines.count - 1].address)
        loop_finder_reset(finder);
    if (!make_room(finder) || !keep_line(finder, item, resolution))
        return FAIL_MEMORY(error);
    const size_t last = finder->lines.count - 1;
    if (last == 0 && !finder->has_forgotten)
        finder->first_address = item->address;
    if (!is_branch(item->flow) || is_unlinked_tail_call(item))
        return true;
    const size_t head = find_target(finder, last);
    const bool is_overlong = head <= last ? last - head > LONGEST_LOOP : leads_to_forgotten(finder, item);
    if (is_overlong)
        note_overlong(finder);
    if (head > last || is_overlong || !trace_paths(finder, head, last))
        return true;
    *loop = &finder->loop;
    return collect_path(finder, head, last) || FAIL_MEMORY(error);
}

bool loop_finder_take_all(LoopFinder *finder, const Loop **loop, Error *error) {
    *loop = NULL;
    if (finder->lines.count > 0 && finder->has_forgotten)
        note_overlong(finder);
    if (finder->lines.count == 0 || finder->has_forgotten)
        return true;
    for (size_t i = 1; i < finder->lines.count; i++)
        finder->lines.items[i].came_from = i - 1;
    if (!collect_path(finder, 0, finder->lines.count - 1))
        return FAIL_MEMORY(error);
    finder->loop.is_marked_region = true;
    finder->loop.label = span_of("");
    *loop = &finder->loop;
    return true;
}

void loop_finder_release(LoopFinder *finder) {
    ARRAY_RELEASE(&finder->lines);
    ARRAY_RELEASE(&finder->labels);
    ARRAY_RELEASE(&finder->loop.lines);
    map_release(&finder->last_label);
    map_release(&finder->forgotten_labels);
    buffer_release(&finder->text);
}
