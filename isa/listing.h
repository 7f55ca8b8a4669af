/* Assembly as tools print it: GCC, Clang, MSVC, Compiler Explorer, objdump, otool, Go's objdump, perf
 * annotate, gdb and lldb. A file is read as a stream, so memory grows only with its symbols.
 *
 *     ListingItem item;
 *     while (listing_next(listing, &item)) use(&item);
 *     bool ok = listing_check(listing, error);
 */
#ifndef PERFDB_ISA_LISTING_H
#define PERFDB_ISA_LISTING_H

#include "base/lines.h"
#include "isa/flow.h"
#include "isa/instruction.h"
#include "isa/macros.h"
#include "isa/place.h"
#include "isa/symbols.h"

enum { LISTING_LINE_LIMIT = 32 * 1024 };

typedef enum {
    ITEM_INSTRUCTION,  /* or what stands in an instruction's place, such as `(bad)` and `.inst 0x201000` */
    ITEM_LABEL,        /* names the next instruction */
    ITEM_FUNCTION,     /* a label that also starts a function; its text is empty for code with no symbol */
    ITEM_REGION_BEGIN, /* LLVM-MCA-BEGIN */
    ITEM_REGION_END,
} ItemKind;

/* The spans are borrowed until the next call of listing_next. One line may give several items. */
typedef struct {
    ItemKind kind;
    size_t line; /* from 1 */
    Span text;   /* a name, or an instruction without address, bytes or comment: "jne 1130 <f+0x10>" */
    Span function;
    Span other_name; /* a function's demangled name, or its mangled one where `text` is demangled; or empty */

    /* The rest is for instructions. */
    Syntax syntax; /* the syntax of the file so far */
    bool has_address;
    uint64_t address;
    bool may_be_label;  /* the address, as in `1: nop` */
    unsigned alignment; /* in bytes, where a directive has just set it; else 0 */
    Flow flow;
    /* A direct branch has a label, an address, or both where the text could be either: seek the label first.
     * Numbered labels repeat: `1b` gives "1", the last label of that name, and `1f` also sets the flag. */
    Span target;
    bool target_is_ahead;
    bool has_target_address;
    uint64_t target_address;
    SourcePlace place; /* its file lasts until listing_close */
    SampleShare share;
    /* Only an assembler could say what this stands for: `.rept 8`, `#if A`, a macro. */
    bool is_unexpanded;
    bool follows_include; /* so an unknown mnemonic or operand may be a macro too */
} ListingItem;

typedef struct Listing Listing;

/* Reads a copy of `text`, which messages call `name`. The ISA decides what a comment is. The caller calls
 * listing_close. */
Listing *listing_open_text(Span text, const char *name, Isa isa, Error *error);

/* For a listing that a tool made from the user's file. Everything is borrowed. */
typedef struct {
    const SymbolNames *names; /* or NULL */
    bool shows_demangled;
    bool numbers_by_source; /* an item's `line` is its source line */
    const char *only_file;  /* as in PlaceTracker */
} ListingOptions;

/* The same for lines that are open, with the limit LISTING_LINE_LIMIT. It takes them over. */
Listing *listing_open_lines(Lines *lines, Isa isa, const ListingOptions *options, Error *error);

/* Whether a file whose first line with text is this one is objdump's, which has no macros and no markers. */
bool listing_starts_disassembly(Isa isa, Span line);

/* The MacroLanguage bits of the text so far. */
unsigned listing_macro_languages(const Listing *listing);

/* False at the end of the input, or after a failure. */
bool listing_next(Listing *listing, ListingItem *item);

/* False when reading failed, the input is binary, is Go's or has an overlong line, or it ended with no
 * instruction. */
bool listing_check(const Listing *listing, Error *error);

/* Takes NULL. */
void listing_close(Listing *listing);

#endif
