#include "ingest/import/yaml_tree.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

enum { MAX_DEPTH = 16, MAX_KEYS = 100, MAX_NODES = 4000000 };

/* A list or map that is still open. */
typedef struct {
    Node *node;
    Node **end;
    const char *key; /* one that waits for its value */
} Level;

typedef struct {
    Import *import;
    Arena arena;
    Node *root;
    Level levels[MAX_DEPTH];
    size_t depth;
    size_t count;
} Builder;

/* libyaml lets a key come twice, as it does in two files that were joined, and one value would go unread. */
static bool check_key(const Import *import, const Node *map, const char *key, size_t line, Error *error) {
    if (!key)
        return FAIL_AT(import, line, error, "a key must be plain text. Mend the line");
    size_t count = 1;
    for (const Node *earlier = map->first; earlier; earlier = earlier->next, count++) {
        if (strcmp(earlier->key, key) == 0)
            return FAIL_AT(import, line, error,
                           "line %u has the key '%.60s' already. Remove one, or part joined files with ---",
                           earlier->line, key);
    }
    return count <= MAX_KEYS || FAIL_AT(import, line, error, "a map may have %d keys at most", MAX_KEYS);
}

static bool add_node(Builder *builder, NodeKind kind, const char *text, size_t line, Error *error) {
    Level *const parent = builder->depth ? &builder->levels[builder->depth - 1] : NULL;
    if (parent && parent->node->kind == NODE_MAP && !parent->key) {
        parent->key = text;
        return check_key(builder->import, parent->node, text, line, error);
    }
    if (++builder->count > MAX_NODES || (kind != NODE_SCALAR && builder->depth == MAX_DEPTH))
        return FAIL_AT(builder->import, line, error, "a document may have %d values, nested %d deep, at most",
                       MAX_NODES, MAX_DEPTH);
    Node *const node = ARENA_NEW(&builder->arena, Node, 1);
    if (!node)
        return FAIL_MEMORY(error);
    *node = (Node){.kind = kind, .line = (unsigned)line, .key = parent ? parent->key : NULL, .text = text};
    *(parent ? parent->end : &builder->root) = node;
    if (parent)
        *parent = (Level){parent->node, &node->next, NULL};
    if (kind != NODE_SCALAR)
        builder->levels[builder->depth++] = (Level){node, &node->first, NULL};
    return true;
}

static bool end_document(Builder *builder, DocumentReader read, Error *error) {
    const Node *const root = builder->root;
    const bool ok =
        arena_check(&builder->arena, error) && interrupt_check(error) &&
        (!root || (root->kind == NODE_SCALAR && !root->text) || read(builder->import, root, error));
    arena_release(&builder->arena);
    *builder = (Builder){.import = builder->import};
    return ok;
}

static bool is_null_word(Span text) {
    return span_is(text, "null") || span_is(text, "~") || span_is(text, "Null") || span_is(text, "NULL");
}

static bool take_event(Builder *builder, const yaml_event_t *event, DocumentReader read, Error *error) {
    const size_t line = event->start_mark.line + 1;
    switch (event->type) {
    case YAML_SCALAR_EVENT: {
        const Span text = {(const char *)event->data.scalar.value, event->data.scalar.length};
        if (strlen(text.data) != text.size)
            return FAIL_AT(builder->import, line, error, "text cannot hold a NUL. Mend the line");
        const bool is_null =
            text.size == 0 || (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_null_word(text));
        return add_node(builder, NODE_SCALAR, is_null ? NULL : arena_copy(&builder->arena, text), line,
                        error);
    }
    case YAML_SEQUENCE_START_EVENT:
        return add_node(builder, NODE_LIST, NULL, line, error);
    case YAML_MAPPING_START_EVENT:
        return add_node(builder, NODE_MAP, NULL, line, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        builder->depth--;
        return true;
    case YAML_ALIAS_EVENT:
        return FAIL_AT(builder->import, line, error, "YAML aliases are not read. Write the value out");
    case YAML_DOCUMENT_END_EVENT:
        return end_document(builder, read, error);
    default:
        return true;
    }
}

static bool fail_syntax(const Import *import, const yaml_parser_t *parser, Error *error) {
    /* Some of libyaml's failed allocations set no error at all. */
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return FAIL_MEMORY(error);
    size_t line = parser->problem_mark.line + 1;
    /* A fault in the encoding has only an offset. */
    for (size_t i = 0;
         parser->error == YAML_READER_ERROR && i < parser->problem_offset && i < import->text.size; i++)
        line += import->text.data[i] == '\n';
    return FAIL_AT(import, line, error, "broken YAML: %s. Mend the line, or get the file again",
                   parser->problem);
}

bool yaml_read_documents(Import *import, DocumentReader read, Error *error) {
    /* libyaml compares each with all before it. */
    if (span_contains(buffer_span(&import->text), "%TAG"))
        return FAIL(error, ERROR_INPUT, "%s: YAML's %%TAG directives are not read. Remove them",
                    import->path);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL_MEMORY(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)buffer_text(&import->text),
                                 import->text.size);
    Builder builder = {.import = import};
    bool ok = true;
    for (bool is_over = false; ok && !is_over;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) ? take_event(&builder, &event, read, error)
                                                : fail_syntax(import, &parser, error);
        is_over = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    arena_release(&builder.arena);
    yaml_parser_delete(&parser);
    return ok;
}

const Node *node_child(const Node *map, const char *key) {
    for (const Node *child = map && map->kind == NODE_MAP ? map->first : NULL; child; child = child->next) {
        if (strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

const char *node_text(const Node *map, const char *key) {
    const Node *const child = node_child(map, key);
    return child ? child->text : NULL;
}

const Node *node_first(const Node *map, const char *key) {
    const Node *const child = node_child(map, key);
    return child ? child->first : NULL;
}

bool node_number(const Import *import, const Node *map, const char *key, double *value, bool *is_given,
                 Error *error) {
    const Node *const node = node_child(map, key);
    *value = NAN;
    *is_given = node && (node->text || node->kind != NODE_SCALAR);
    if (!*is_given ||
        text_matches_any(span_of(".[nN][aA][nN] .[iI][nN][fF] [-+].[iI][nN][fF]"), span_of(node->text)))
        return true;
    return import_parse_number(span_of(node->text), value) ||
           FAIL_AT(import, node->line, error, "%s must be a number or null", key);
}
