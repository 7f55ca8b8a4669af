/* Where a statement of assembly ends: at a comment, or at the next statement. Private to isa/. */
#ifndef PERFDB_ISA_STATEMENT_H
#define PERFDB_ISA_STATEMENT_H

#include "isa/facts.h"
#include "isa/scan.h"

static inline bool starts_comment(Isa isa, Span text, bool is_first) {
    char c = scan_peek(text);
    return c == ';' ||
           (c == '#' && (is_first || isa_facts(isa)->immediate_mark != '#' || span_starts(text, "## "))) ||
           (c == '/' && (span_starts(text, "//") || span_starts(text, "/*")));
}

/* The size of the statement at the front. Strings, {lambda#1} and <annotations> may hold anything. */
size_t statement_size(Isa isa, Span text);

/* Whether `after` starts with a semicolon and another statement. A semicolon separates statements for the GNU
 * assembler, and starts a comment for Apple's and for Intel's. */
bool statement_is_separated(Isa isa, Syntax syntax, Span statement, Span after);

#endif
