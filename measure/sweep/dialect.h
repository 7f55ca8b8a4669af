/* What the sweep needs to know of an ISA. All of it is text, so any host can make the loops of any ISA. */
#ifndef PERFDB_MEASURE_SWEEP_DIALECT_H
#define PERFDB_MEASURE_SWEEP_DIALECT_H

#include "measure/sweep/subject.h"

/* Instructions that loops need beside the one that they measure. None has a constant that a core could fold,
 * and only HELPER_COPY, which is never on a chain, can be removed at rename. */
typedef enum {
    HELPER_TO_GENERAL,   /* from a slot to a general register */
    HELPER_FROM_GENERAL, /* and back */
    HELPER_COPY, /* gives a slot a value that waits for nothing; flags take a spare general register */
    HELPER_AND,  /* general registers only */
    HELPER_XOR,  /* to ^= from; with a zero it lengthens a chain and keeps the value */
    HELPER_WRAP, /* takes a pointer that has moved on back to the start of the data buffer */
} Helper;

struct Dialect {
    uint32_t free[REGISTER_BANKS];
    const char *const *general_names; /* NULL where numbers do */
    const char *address_only;         /* patterns: mnemonics that compute an address and do not go there */
    /* Why the line is not ordinary user-mode computation that fits in a loop, or NULL. */
    const char *(*refusal)(const Instruction *line);
    /* Appends the line as loops need it, with the same opcode and operands. */
    void (*normalise)(const Instruction *line, Buffer *text);
    /* Sets the values and whatever else roles do not tell. */
    void (*describe)(Subject *subject);
    /* A line in which register 1 stands for the source and 2 for the destination, or NULL if there is none.
     */
    const char *(*helper)(const Subject *subject, Helper helper, const Slot *slot);
    /* May be NULL. Moves a written line's address to the given one of many places that do not overlap. */
    void (*displace)(Buffer *line, size_t place);
    /* Each appends lines. They make a function that takes a State and a count of iterations, loads the free
     * registers from the State, and stores them there again at the end. */
    void (*enter)(const Subject *subject, Buffer *text);
    void (*count_down)(const Subject *subject, Buffer *text);
    void (*leave)(const Subject *subject, Buffer *text);
    /* Appends the machine code that goes back `distance` bytes from its own start while the count lasts. */
    void (*branch_back)(size_t distance, Buffer *code);
};

extern const Dialect aarch64_dialect, riscv_dialect, x86_dialect;

#define REFUSAL_NOT_COMPUTATION "it is not ordinary user-mode computation"
#define REFUSAL_BRANCH "it changes the flow of control"

/* The rest is for the dialects' own use. */

typedef enum { ELEMENT_16, ELEMENT_32, ELEMENT_64, ELEMENT_BF16 } Element;

/* Operands for division and roots: normal numbers that stay so in a chain, and that take no short cut. */
void dialect_use_fractions(Subject *subject, Element element);
/* The largest dividend of `bits` bits, and a small divisor in every other operand. */
void dialect_use_quotient(Subject *subject, unsigned bits, size_t dividend_slot);
/* Gives every data operand of `bank` this value. */
void dialect_fill(Subject *subject, Bank bank, uint64_t value);
/* The slot of an operand's first register, or NO_SLOT. */
size_t dialect_slot_at(const Subject *subject, size_t operand);

/* Appends `pattern` for each free register of `bank`, if the subject uses that bank. In it, @ stands for the
 * register's number, ~ for its name, and ? for the offset of its value in the State. */
void dialect_each_register(const Subject *subject, Bank bank, const char *pattern, Buffer *text);

/* Appends `text` with its stretch `part` replaced. */
void dialect_replace(Span text, Span part, const char *replacement, Buffer *result);
void dialect_add_word(uint32_t word, Buffer *code);

#endif
