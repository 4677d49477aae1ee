/* GEMM by multiply-adds for NVIDIA's chips from Ampere on: as gemm_tiled.h, but cp.async fills a
 * multistage pipeline. A k-major tile is copied an element at a time, which transposes it. */
#include "gemm_outer_product.h"

#define CHUNK(along_k) (IS_ALIGNED && !(along_k) ? VECTOR_NUMBERS : 1)
#define PER_LINE(extent, along_k) ((along_k) ? 8 : (extent) / CHUNK(along_k))
#define SHARED_PLACE(extent, along_k, line, along)                                                 \
    ((along_k) ? (along)*PITCH(extent, 1) + (line) : (line)*PITCH(extent, 0) + (along))
#define SIZE_A (TILE_K * PITCH_A)
#define STAGE_SIZE (SIZE_A + TILE_K * PITCH_B)
#define PART_K 1

#include "gemm_async_copy.h"

typedef number accumulators[WORK_N][WORK_M];

typedef struct {
    number a[WORK_M], b[WORK_N];
} operands;

typedef struct {
    int row, column;
} reader;

INLINE reader make_reader(const copier *a, const copier *b, unsigned item) {
    const reader made = {first_row_of(item), first_column_of(item)};
    return made;
}

INLINE void read_operands(const LOCAL element *stage, const reader *place, int p, operands *to) {
    read_line(stage + p * PITCH_A + place->row, WORK_M, LANES_M, to->a);
    read_line(stage + SIZE_A + p * PITCH_B + place->column, WORK_N, LANES_N, to->b);
}

/* The conjugation costs nothing here, where it becomes a multiply-add's sign. */
INLINE void multiply_operands(const operands *from, accumulators sums) {
    operands used;
    UNROLLED for (int i = 0; i < WORK_M; i++) {
        used.a[i] = as_operand(from->a[i], OP_A);
    }
    UNROLLED for (int j = 0; j < WORK_N; j++) {
        used.b[j] = as_operand(from->b[j], OP_B);
    }
    add_outer_product(used.a, used.b, sums);
}

#include "gemm_multistage.h"

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    const unsigned item = (unsigned)get_local_id(0) % ITEMS;
    const gemm_task task = find_task(call, get_group_id(0));
    accumulators sums = {{ZERO}};
    accumulate(&task, item, (LOCAL element *)tiles, sums);
    write_sums(&task, first_row_of(item), first_column_of(item), tiles, sums);
}
