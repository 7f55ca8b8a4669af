#include "isa/listing.h"

#include "base/array.h"
#include "base/lines.h"
#include "isa/dialect.h"
#include "isa/expansion.h"
#include "isa/facts.h"
#include "isa/functions.h"
#include "isa/scan.h"
#include "isa/statement.h"

#include <string.h>

struct Listing {
    Isa isa;
    Lines lines;
    Error error;
    bool is_finished;
    size_t instruction_count;

    MarginState margin_state;
    Margin margin; /* of the current line */
    Span rest;     /* what is left of it */
    bool is_in_comment;
    bool is_continued; /* the last line was the preprocessor's, and ended in a backslash */
    bool is_dialect;   /* NASM's or Microsoft's */
    Syntax syntax;
    ListingOptions options;
    Macros macros;
    PlaceTracker places;
    unsigned alignment; /* of the next instruction */
    Expansion expansion;
    FunctionTracker functions;
};

static Listing *listing_new(Isa isa, Error *error) {
    Listing *listing = calloc(1, sizeof *listing);
    if (listing)
        listing->isa = isa;
    else
        (void)FAIL_MEMORY(error);
    return listing;
}

static Listing *close_unless(bool is_open, Listing *listing) {
    if (is_open)
        return listing;
    listing_close(listing);
    return NULL;
}

Listing *listing_open_text(Span text, const char *name, Isa isa, Error *error) {
    Listing *listing = listing_new(isa, error);
    return close_unless(listing && lines_open_text(&listing->lines, text, name, LISTING_LINE_LIMIT, error),
                        listing);
}

Listing *listing_open_lines(Lines *lines, Isa isa, const ListingOptions *options, Error *error) {
    Listing *const listing = listing_new(isa, error);
    if (!listing) {
        lines_release(lines);
        return NULL;
    }
    listing->lines = *lines;
    listing->options = *options;
    listing->places.only_file = options->only_file;
    return listing;
}

unsigned listing_macro_languages(const Listing *listing) {
    return listing->macros.languages;
}

static void give_name(Listing *listing, Span name, bool is_function, ListingItem *item) {
    item->kind = is_function ? ITEM_FUNCTION : ITEM_LABEL;
    item->text = name;
    if (!is_function)
        return;
    item->other_name = symbol_names_demangled(listing->options.names, name);
    if (item->other_name.size && listing->options.shows_demangled) {
        item->text = item->other_name;
        item->other_name = name;
    }
    if (!listing->options.numbers_by_source)
        listing->places.current.line = 0;
}

static void give_label(Listing *listing, Span name, ListingItem *item) {
    give_name(listing, name, function_tracker_take_label(&listing->functions, name), item);
}

static Span unquote(Span name) {
    bool is_quoted = name.size > 2 && (name.data[0] == '"' || name.data[0] == '|') &&
                     name.data[name.size - 1] == name.data[0];
    return is_quoted ? (Span){name.data + 1, name.size - 2} : name;
}

bool listing_starts_disassembly(Isa isa, Span line) {
    return margin_is_file_heading(line) && !starts_comment(isa, scan_trim(line), true);
}

/* `name:`, `"a name":`, or a demangled `f(int, char*):` that fills the statement. */
static bool take_label(Listing *listing, Span *name) {
    Span rest = listing->rest;
    *name = scan_name(&rest);
    if (name->size == 0 || scan_peek(rest) != ':' || span_starts(rest, "::")) {
        rest = listing->rest;
        if (!memchr(rest.data, ':', rest.size))
            return false;
        Span statement = scan_trim(span_before(rest, statement_size(listing->isa, rest)));
        if (statement.size < 2 || !span_ends(statement, ":"))
            return false;
        *name = unquote(scan_advance(&rest, statement.size - 1));
    }
    scan_take(&rest, ':');
    listing->rest = rest;
    return true;
}

static bool take_comment(Listing *listing, ListingItem *item) {
    Span comment = listing->rest;
    Span name;
    listing->rest.size = 0;
    if (listing->is_dialect && scan_peek(comment) == ';')
        place_tracker_read_comment(&listing->places, span_from(comment, 1));
    if (listing->is_in_comment || span_consume(&comment, "/*"))
        listing->is_in_comment = !span_cut(comment, "*/", &comment, &listing->rest);
    scan_blanks(&listing->rest);
    if (comment.size == 0 || !memchr(comment.data, '-', comment.size) ||
        !span_cut(comment, "LLVM-MCA-", &comment, &name))
        return false;
    item->kind = span_consume(&name, "BEGIN") ? ITEM_REGION_BEGIN : ITEM_REGION_END;
    bool is_marker = item->kind == ITEM_REGION_BEGIN || span_consume(&name, "END");
    item->text = scan_trim(name);
    return is_marker;
}

static Span take_statement(Listing *listing) {
    Span *rest = &listing->rest;
    Span after;
    size_t size = statement_size(listing->isa, *rest);
    /* `rep; movsb` is one instruction. */
    if (scan_peek(span_from(*rest, size)) == ';') {
        const size_t prefix_size = (size_t)(instruction_mnemonic(listing->isa, *rest).data - rest->data);
        size = prefix_size + statement_size(listing->isa, span_from(*rest, prefix_size));
    }
    Span statement = scan_trim(scan_advance(rest, size));
    if (listing->margin.kind == MARGIN_DUMPED) {
        rest->size = 0;
        /* objdump -w puts a relocation on its instruction's line. */
        if (memchr(statement.data, 'R', statement.size) && span_cut(statement, ": R_", &statement, &after))
            while (statement.size && is_hex_digit(statement.data[statement.size - 1]))
                statement.size--;
    } else if (!listing->is_dialect &&
               statement_is_separated(listing->isa, listing->syntax, statement, *rest)) {
        scan_take(rest, ';');
    }
    return scan_trim(statement);
}

/* With a third operand the padding is limited, and so not sure. */
static void read_alignment(Listing *listing, bool is_exponent, Span operands) {
    int64_t value = 0;
    const bool is_read = span_to_integer(scan_field(&operands), &value) && value >= 0 &&
                         value <= (is_exponent ? 16 : UINT16_MAX);
    scan_field(&operands);
    const unsigned bytes = !is_read || operands.size ? 0 : is_exponent ? 1U << value : (unsigned)value;
    listing->alignment = bytes > listing->alignment ? bytes : listing->alignment;
}

/* True for a directive that stands for an instruction. */
static bool read_directive(Listing *listing, Span statement) {
    static const char *const data[] = {".word", ".short", ".long", ".quad", ".xword", ".dword"};
    Span name = scan_name(&statement);
    if (listing->margin.kind == MARGIN_DUMPED)
        return scan_find(name, data, COUNT_OF(data)) < 0;
    if (place_tracker_read_directive(&listing->places, name, statement))
        return false;
    if (scan_is(name, ".intel_syntax") || scan_is(name, ".att_syntax"))
        listing->syntax = scan_is(name, ".intel_syntax") ? SYNTAX_INTEL : SYNTAX_DEFAULT;
    else if (scan_is(name, ".p2align") || scan_is(name, ".balign") || scan_is(name, ".align"))
        read_alignment(listing,
                       scan_is(name, ".p2align") || (scan_is(name, ".align") && listing->isa != ISA_X86_64),
                       statement);
    else
        function_tracker_read_directive(&listing->functions, name, unquote(scan_field(&statement)));
    return scan_is(name, ".inst") || scan_is(name, ".insn");
}

static void read_target(Listing *listing, Span target, ListingItem *item) {
    size_t annotation = flow_find_annotation(target);
    Span digits = target;
    uint64_t distance = 0;
    if (scan_peek(target) == '<' && span_ends(target, ">")) {
        item->target = span_from(span_before(target, target.size - 1), 1);
    } else if (item->has_address && (span_starts(target, ".+") || span_starts(target, ".-")) &&
               margin_read_address(span_from(target, 2), &distance)) {
        item->has_target_address = true;
        item->target_address = item->address + (target.data[1] == '+' ? distance : 0 - distance);
    } else if (annotation < target.size) {
        const Span symbol = span_before(span_from(target, annotation + 1), target.size - annotation - 2);
        if (item->flow != FLOW_CALL)
            function_tracker_note_target(&listing->functions, symbol, true);
        item->has_target_address =
            margin_read_address(scan_trim(span_before(target, annotation)), &item->target_address);
    } else if (listing->margin.kind != MARGIN_DUMPED && scan_while(&digits, is_digit).size &&
               (span_is(digits, "b") || span_is(digits, "f"))) {
        item->target = span_before(target, target.size - 1);
        item->target_is_ahead = span_is(digits, "f");
    } else {
        item->target = unquote(target);
        item->has_target_address = (listing->margin.kind != MARGIN_PLAIN || is_digit(scan_peek(target))) &&
                                   margin_read_address(target, &item->target_address);
        if (item->flow != FLOW_CALL && listing->margin.kind != MARGIN_DUMPED)
            function_tracker_note_target(&listing->functions, item->target, false);
    }
}

static void give_instruction(Listing *listing, Span text, ListingItem *item) {
    Span target;
    const Margin *const margin = &listing->margin;
    item->is_unexpanded |= margin->kind != MARGIN_DUMPED && !macros_substitute(&listing->macros, &text);
    item->follows_include = listing->macros.has_include;
    item->flow = flow_of(listing->isa, text, &target);
    /* A direct branch looks the same in either syntax. */
    if (target.size == 0)
        listing->syntax = instruction_syntax(listing->isa, text, listing->syntax);
    item->kind = ITEM_INSTRUCTION;
    item->text = text;
    item->syntax = listing->syntax;
    item->has_address = margin->has_address;
    item->address = margin->address;
    item->may_be_label = margin->kind == MARGIN_DOUBTFUL;
    item->alignment = listing->alignment;
    listing->alignment = 0;
    item->place = listing->places.current;
    item->share = margin->share;
    function_tracker_note_flow(&listing->functions, listing->isa, margin, item->flow);
    listing->instruction_count++;
    if (target.size)
        read_target(listing, target, item);
    /* Until it is linked, a branch with a relocation leads to itself. Only x86 has a loop of one branch. */
    if (item->flow == FLOW_CONDITIONAL && margin->kind == MARGIN_DUMPED && margin->has_address &&
        item->target_address == item->address && !scan_starts(text, "loop"))
        item->has_target_address = false;
}

/* True when the directive gives an item. */
static bool give_dialect(Listing *listing, DialectDirective directive, Span name, ListingItem *item) {
    listing->is_dialect = true;
    if (directive == DIALECT_GLOBAL)
        function_tracker_declare(&listing->functions, name);
    listing->functions.is_open &= directive != DIALECT_END_PROCEDURE;
    if (directive == DIALECT_LABEL)
        give_label(listing, unquote(name), item);
    if (directive != DIALECT_PROCEDURE)
        return directive == DIALECT_LABEL;
    function_tracker_start(&listing->functions, unquote(name));
    listing->functions.was_declared = true;
    give_name(listing, unquote(name), true, item);
    /* MSVC's comment has the name as the source has it. */
    Span comment = listing->rest;
    if (item->other_name.size == 0 && scan_take(&comment, ';'))
        item->other_name = scan_trim(span_before(comment, span_find(comment, ", COMDAT")));
    return true;
}

/* False when it gives no item. */
static bool read_source_text(Listing *listing, Span statement, ListingItem *item) {
    Span name = statement;
    const MacroStatement macro = macros_read(&listing->macros, statement);
    listing->is_dialect |= (listing->macros.languages & MACROS_NASM) != 0;
    item->is_unexpanded = macro == MACRO_STATEMENT_BLOCK;
    if (macro == MACRO_STATEMENT_TAKEN)
        return false;
    if (macro == MACRO_STATEMENT_OTHER && scan_peek(statement) == '.') {
        /* NASM's labels need no colon. */
        scan_name(&name);
        if (listing->is_dialect && name.size == 0) {
            give_label(listing, statement, item);
            return true;
        }
        if (!read_directive(listing, statement))
            return false;
    } else if (macro == MACRO_STATEMENT_OTHER) {
        const DialectDirective directive = dialect_read(listing->isa, statement, &name);
        if (directive != DIALECT_NONE)
            return give_dialect(listing, directive, name, item);
        /* Microsoft's assembler makes a plain return of `ret 0`. */
        if (listing->is_dialect && span_is(statement, "ret\t0"))
            statement = span_before(statement, strlen("ret"));
    }
    give_instruction(listing, statement, item);
    return true;
}

/* A statement of source assembly. False when it gives no item. */
static bool read_statement(Listing *listing, Statement statement, ListingItem *item) {
    const bool is_in_macro = listing->macros.definition_depth > 0;
    item->line = statement.line;
    if (!is_in_macro && expansion_take(&listing->expansion, &listing->macros, statement, &listing->error))
        return false;
    if (!statement.is_label)
        return statement.text.size && read_source_text(listing, statement.text, item);
    if (!is_in_macro)
        give_label(listing, statement.text, item);
    return !is_in_macro;
}

/* Takes the next piece off the current line. False when that piece gives no item. */
static bool read_piece(Listing *listing, ListingItem *item) {
    Statement statement = {.line = listing->lines.number};
    const bool is_dumped = listing->margin.kind == MARGIN_DUMPED;
    if (!is_dumped && !listing->is_in_comment &&
        macros_is_preprocessor_line(&listing->macros, listing->rest)) {
        listing->is_continued = span_ends(listing->rest, "\\");
        /* A comment that starts here may go on. */
        statement.text = scan_trim(scan_advance(&listing->rest, span_find(listing->rest, "/*")));
        return read_statement(listing, statement, item);
    }
    if (listing->is_in_comment || starts_comment(listing->isa, listing->rest, true))
        return take_comment(listing, item);
    statement.is_label = !is_dumped && take_label(listing, &statement.text);
    if (!statement.is_label)
        statement.text = take_statement(listing);
    if (!is_dumped)
        return read_statement(listing, statement, item);
    if (statement.text.size == 0 ||
        (scan_peek(statement.text) == '.' && !read_directive(listing, statement.text)) ||
        span_starts(statement.text, "npad"))
        return false;
    give_instruction(listing, statement.text, item);
    return true;
}

/* True when the margin gives an item. */
static bool take_margin(Listing *listing, ListingItem *item) {
    const Margin *const margin = &listing->margin;
    /* perf names the source line only of lines with samples. */
    if (margin->share.is_profiled)
        listing->places.current.line = 0;
    if (margin->source_line)
        place_tracker_set(&listing->places, margin->source_file, margin->source_line);
    listing->rest = margin->kind <= MARGIN_DOUBTFUL ? margin->text : (Span){0};
    switch (margin->kind) {
    case MARGIN_DUMPED:
        if (!function_tracker_take_address(&listing->functions, listing->isa, margin))
            return false;
        give_name(listing, span_of(""), true, item);
        return true;
    case MARGIN_DOUBTFUL:
        if (listing->macros.definition_depth > 0)
            return false;
        give_name(listing, margin->name, false, item);
        return true;
    case MARGIN_SYMBOL:
        give_name(listing, margin->name, function_tracker_take_symbol(&listing->functions, margin), item);
        return true;
    case MARGIN_FILE:
        map_release(&listing->functions.symbol_sizes);
        return false;
    case MARGIN_SECTION:
        listing->functions.has_end = true;
        listing->functions.end = 0;
        return false;
    case MARGIN_ENTRY:
        function_tracker_read_entry(&listing->functions, margin->text);
        return false;
    case MARGIN_GO:
        return FAIL(&listing->error, ERROR_INPUT,
                    "%s is in Go's own assembly syntax, which perfdb does not read; give it the program that "
                    "`go build` or `go test -c` makes, or the output of `go tool objdump -gnu`",
                    listing->lines.name);
    default:
        return false;
    }
}

/* Moves to the next line. True when its margin gives an item. */
static bool read_line(Listing *listing, ListingItem *item) {
    Span line;
    if (!lines_next(&listing->lines, &line, &listing->error)) {
        listing->is_finished = true;
        if (listing->error.kind == ERROR_NONE && listing->expansion.block_depth > 0)
            error_set(&listing->error, ERROR_INPUT, "%s: the block at line %zu has no .endr",
                      listing->lines.name, listing->expansion.block.items[0].line);
        return false;
    }
    /* Clang's comment on a byte of debugging data is that byte itself. */
    if (listing->lines.has_nul)
        return !span_starts(scan_trim(line), ".byte") && lines_fail_binary(&listing->lines, &listing->error);
    if (listing->lines.is_overlong) {
        /* Compilers write an embedded string on one line, however long. */
        line = scan_trim(line);
        if (!span_starts(line, ".asci") && !span_starts(line, ".string") && !span_starts(line, ".base64"))
            error_set(
                &listing->error, ERROR_INPUT,
                "%s: line %zu is too long: the limit is %d bytes; give assembly with one instruction a line",
                listing->lines.name, listing->lines.number, LISTING_LINE_LIMIT);
        return false;
    }
    if (listing->is_continued) {
        listing->is_continued = span_ends(scan_trim(line), "\\");
        return false;
    }
    if (span_ends(scan_trim_end(line), ":") && margin_is_otool_heading(lines_peek(&listing->lines)))
        return false;
    if (listing->is_in_comment)
        listing->margin = (Margin){.text = line};
    else
        margin_read(&listing->margin_state, listing->isa, line, &listing->margin);
    return take_margin(listing, item);
}

static bool read_item(Listing *listing, ListingItem *item) {
    Statement repeated;
    if (expansion_next(&listing->expansion, &repeated))
        return read_statement(listing, repeated, item);
    if (listing->rest.size == 0 && read_line(listing, item))
        return true;
    return listing->rest.size > 0 && read_piece(listing, item);
}

bool listing_next(Listing *listing, ListingItem *item) {
    while (!listing->is_finished && listing->error.kind == ERROR_NONE) {
        *item = (ListingItem){0};
        if (read_item(listing, item)) {
            item->line = listing->options.numbers_by_source ? listing->places.current.line
                         : item->line                       ? item->line
                                                            : listing->lines.number;
            item->function = buffer_span(&listing->functions.name);
            return true;
        }
    }
    return false;
}

bool listing_check(const Listing *listing, Error *error) {
    if (listing->error.kind != ERROR_NONE) {
        *error = listing->error;
        return false;
    }
    if (listing->macros.arena.failed || listing->places.arena.failed || listing->functions.failed)
        return FAIL_MEMORY(error);
    if (!listing->is_finished || listing->instruction_count)
        return true;
    return FAIL(error, ERROR_INPUT, "%s %s; give the output of `cc -S` or `objdump -d`", listing->lines.name,
                listing->lines.has_content ? "has no instructions, only labels, directives or comments"
                                           : "is empty");
}

void listing_close(Listing *listing) {
    if (!listing)
        return;
    lines_release(&listing->lines);
    function_tracker_release(&listing->functions);
    expansion_release(&listing->expansion);
    macros_release(&listing->macros);
    place_tracker_release(&listing->places);
    free(listing);
}
