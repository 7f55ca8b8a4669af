/* Writing and reading the RK3588's native matmul layouts, for C[m][n] = A[m][k] * B[k][n]:
 *   A is FP16 [K/8][M][8], B is FP16 [N/16][K/32][16][32], and C is f32 [N/4][M][4].
 * Call these only where vector_available. */
#ifndef PERFDB_MEASURE_ATTENTION_LAYOUT_H
#define PERFDB_MEASURE_ATTENTION_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t m;
    size_t k; /* a multiple of 32 */
    size_t n; /* a multiple of 16 */
} MatmulShape;

typedef enum { NUMBER_F32, NUMBER_BF16, NUMBER_FP16 } NumberFormat;

/* A borrowed row-major matrix. Rows past the last read as zeros. */
typedef struct {
    const void *numbers;
    NumberFormat format;
    size_t rows;
    size_t columns; /* a multiple of 8 */
    size_t stride;  /* in numbers */
} Matrix;

/* Converts to row-major FP16 in `halves`, and describes the copy. */
Matrix layout_convert(Matrix from, uint16_t *halves);

/* Writes rows of A, from `first_row` on. */
void layout_write_a(uint16_t *a, MatmulShape shape, size_t first_row, Matrix from);
void layout_write_b(uint16_t *b, MatmulShape shape, Matrix from);
/* The same from the transpose of B, which has a row for each n. */
void layout_write_b_transposed(uint16_t *b, MatmulShape shape, Matrix from);

/* Copies `rows` rows of C to a row-major matrix. */
void layout_read_c(const float *c, MatmulShape shape, size_t first_row, size_t rows, float *to);

#endif
