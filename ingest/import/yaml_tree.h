/* YAML documents as trees of text. */
#ifndef PERFDB_INGEST_IMPORT_YAML_TREE_H
#define PERFDB_INGEST_IMPORT_YAML_TREE_H

#include "ingest/import/importer.h"

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    unsigned line;
    const char *key;  /* in a map */
    const char *text; /* of a scalar; NULL for null */
    Node *first;      /* of a list or map */
    Node *next;
};

/* The tree is borrowed for the call. */
typedef bool (*DocumentReader)(Import *import, const Node *root, Error *error);

/* Calls `read` for each document of the import's text that is not empty. */
bool yaml_read_documents(Import *import, DocumentReader read, Error *error);

/* Each takes NULL, and gives NULL for a key that is absent. */
const Node *node_child(const Node *map, const char *key);
const char *node_text(const Node *map, const char *key);
const Node *node_first(const Node *map, const char *key);

/* `is_given` is false for null and for an absent key. Anything else must be a number. */
bool node_number(const Import *import, const Node *map, const char *key, double *value, bool *is_given,
                 Error *error);

#endif
