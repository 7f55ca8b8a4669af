#include "llvm/mc_output.h"

static Span with_single_spaces(McOutput *output, Span text) {
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < sizeof output->line; i++) {
        const bool is_blank = text.data[i] == ' ' || text.data[i] == '\t';
        if (!is_blank)
            output->line[size++] = text.data[i];
        else if (size && output->line[size - 1] != ' ')
            output->line[size++] = ' ';
    }
    return span_trim((Span){output->line, size});
}

static unsigned digit_value(char digit) {
    return digit <= '9' ? (unsigned)(digit - '0') : (unsigned)(digit - 'a') + 10;
}

/* "0x20,A,0b0AAA0011]": letters stand for bits that a fixup will fill. */
static Encoding read_encoding(Span list) {
    Encoding encoding = {0};
    Span byte;
    for (list = span_before(list, span_find(list, "]"));
         encoding.size < MAX_ENCODING_SIZE && span_next_field(&list, ',', &byte); encoding.size++) {
        unsigned value = 0;
        if (byte.size >= 4 && byte.data[1] == 'x')
            value = digit_value(byte.data[2]) << 4 | digit_value(byte.data[3]);
        else if (span_consume(&byte, "0b"))
            for (size_t i = 0; i < byte.size; i++)
                value = value << 1 | (byte.data[i] == '1');
        encoding.bytes[encoding.size] = (uint8_t)value;
    }
    return encoding;
}

McEntry mc_output_next(McOutput *output, Decoded *decoded) {
    const char *const mark = target_comment_mark(output->isa);
    const size_t mark_size = strlen(mark);
    *decoded = (Decoded){0};
    Span line;
    while (span_next_line(&output->rest, &line)) {
        if (line.size && line.data[0] == '\t') {
            const size_t comment_start = span_find(line, mark);
            decoded->line = with_single_spaces(output, span_before(line, comment_start));
            line = span_from(line, comment_start);
        } else if (line.size && line.data[0] != ' ' && line.data[line.size - 1] == ':') {
            decoded->line = span_before(line, line.size - 1);
            return MC_LABEL;
        } else if (!decoded->line.size) {
            continue; /* the operands of the instruction before */
        }
        Span comment = span_from(span_trim(line), mark_size);
        Span number;
        if (span_consume(&comment, " encoding: [")) {
            decoded->encoding = read_encoding(comment);
        } else if (span_consume(&comment, " <MCInst #") && span_cut(comment, " ", &number, &comment)) {
            decoded->opcode = span_before(comment, span_find(comment, ">"));
            return MC_INSTRUCTION;
        }
    }
    return MC_END;
}

/* "<stdin>:12:8: error: instruction requires: sve" */
bool mc_next_rejection(Span *diagnostics, size_t line_count, size_t *line, Span *message) {
    for (Span text, place; span_next_line(diagnostics, &text);) {
        int64_t number = 0;
        if (span_consume(&text, "<stdin>:") && span_cut(text, ": error: ", &place, message) &&
            span_to_integer(span_before(place, span_find(place, ":")), &number) && number >= 1 &&
            (uint64_t)number <= line_count) {
            *line = (size_t)number - 1;
            return true;
        }
    }
    return false;
}
