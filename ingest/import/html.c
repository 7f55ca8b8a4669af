#include "ingest/import/html.h"

#include "base/buffer.h"

#include <gumbo.h>
#include <setjmp.h>

/* Gumbo does not check its allocations, so a failed one has to leave it at once. */
typedef struct {
    Arena arena;
    jmp_buf escape;
} Parser;

static void *allocate(void *context, size_t size) {
    Parser *const parser = context;
    void *const memory = arena_allocate(&parser->arena, size + 1, 1);
    if (!memory)
        longjmp(parser->escape, 1);
    return memory;
}

static void keep(void *context, void *memory) {
    (void)context;
    (void)memory;
}

Span html_readable_part(Span markup) {
    markup = span_before(markup, HTML_MAX_PIECE);
    size_t size = 0;
    for (size_t tags = 0; size < markup.size; size++) {
        if (markup.data[size] == '<' && ++tags > HTML_MAX_TAGS)
            break;
    }
    return span_before(markup, size);
}

static const GumboNode *parse(Parser *parser, Span markup, GumboTag context) {
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep;
    options.userdata = parser;
    options.max_errors = 0;
    options.fragment_context = context;
    if (setjmp(parser->escape))
        return NULL;
    return gumbo_parse_with_options(&options, markup.data, html_readable_part(markup).size)->root;
}

static const GumboNode *child_at(const GumboNode *node, size_t index) {
    const bool has_child =
        node && node->type == GUMBO_NODE_ELEMENT && index < node->v.element.children.length;
    return has_child ? node->v.element.children.data[index] : NULL;
}

static const GumboNode *next_within(const GumboNode *node, const GumboNode *top) {
    const GumboNode *next = child_at(node, 0);
    for (; !next && node != top; node = node->parent)
        next = child_at(node->parent, node->index_within_parent + 1);
    return next;
}

static Span text_of(const GumboNode *top, Arena *arena) {
    Buffer text = {0};
    for (const GumboNode *node = top; node; node = next_within(node, top)) {
        if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE)
            buffer_add_text(&text, node->v.text.text);
    }
    const char *const copy = arena_copy(arena, span_trim(buffer_span(&text)));
    arena->failed |= text.failed;
    buffer_release(&text);
    return span_of(copy);
}

void html_read_row(Span markup, Arena *arena, HtmlRow *row) {
    Parser parser = {0};
    const GumboNode *const line = child_at(parse(&parser, markup, GUMBO_TAG_TBODY), 0);
    row->count = 0;
    for (size_t i = 0; child_at(line, i) && row->count < HTML_MAX_CELLS; i++) {
        if (child_at(line, i)->type == GUMBO_NODE_ELEMENT)
            row->cells[row->count++] = text_of(child_at(line, i), arena);
    }
    arena->failed |= parser.arena.failed;
    arena_release(&parser.arena);
}

Span html_text(Span markup, Arena *arena) {
    if (!span_contains(markup, "<") && !span_contains(markup, "&"))
        return span_of(arena_copy(arena, span_trim(span_before(markup, HTML_MAX_PIECE))));
    Parser parser = {0};
    const Span text = text_of(parse(&parser, markup, GUMBO_TAG_DIV), arena);
    arena->failed |= parser.arena.failed;
    arena_release(&parser.arena);
    return text;
}

bool html_next_between(Span *rest, const char *open, const char *close, Span *inner) {
    Span before;
    Span after;
    return span_cut(*rest, open, &before, &after) && span_cut(after, close, inner, rest);
}

size_t line_at(LineCounter *counter, const char *position) {
    for (; counter->position < position; counter->position++)
        counter->line += *counter->position == '\n';
    return counter->line;
}
