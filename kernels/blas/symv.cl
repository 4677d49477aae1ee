/* y = alpha M x + beta y, for a whole or packed triangle; y may be x.
 *
 * A group reads one square tile, once, and leaves the sums of its rows and of its columns in
 * `partial`. Its LAYERS of LANES work-items take turns at the columns; each work-item has DOWN
 * packs of UNROLL columns in flight. symv_total then adds those sums and the diagonal's term.
 *
 * An output in tile t has its terms before the diagonal in parts 0 to t, and the others in the
 * parts from t + 1 on. */
#include "group_sum.h"
#include "pack.h"
#include "stored_matrix.h"
#include "update_y.h"

#define LAYERS (GROUP / LANES)
#define RUN (LANES * PACK)
#define PARTS_IN_FLIGHT (CPU ? 1 : 6)
#define NARROW_RUNS (CPU ? 1 : PRECISION == 32 ? UNROLL : (UNROLL + 1) / 2)

/* Unrolling these would take a CPU's compiler seconds. */
#if CPU
#define EACH_ELEMENT(i)                                                                            \
    HONE_UNROLL(1)                                                                                 \
    for (int i = 0; i < PACK; i++)
#else
#define EACH_ELEMENT(i) UNROLLED for (int i = 0; i < PACK; i++)
#endif
#define EACH_PACK(d) UNROLLED for (int d = 0; d < DOWN; d++)

typedef struct tile {
    int64_t row, column;
    int height, width;
    int least, most; /* of row - column within it, for an element that is stored */
} tile;

/* Each work-item's sums. The odd length spreads the columns over the banks. */
typedef struct tile_sums {
    number rows[LAYERS][TILE], columns[TILE][LANES + 1];
} tile_sums;

/* Groups go along the diagonals of tiles. Diagonals d and tiles - d together are as long as the
 * main one, so that every group has a tile. */
INLINE tile tile_of(bool lower, int64_t n, uint32_t tiles) {
    const uint32_t along = (uint32_t)get_group_id(0) % tiles;
    const uint32_t other = (along + (uint32_t)get_group_id(0) / tiles) % tiles;
    tile mine;
    mine.row = (int64_t)(lower ? MAX_OF(along, other) : MIN_OF(along, other)) * TILE;
    mine.column = (int64_t)(lower ? MIN_OF(along, other) : MAX_OF(along, other)) * TILE;
    mine.height = (int)MIN_OF(n - mine.row, TILE);
    mine.width = (int)MIN_OF(n - mine.column, TILE);
    mine.least = along == other && lower ? 1 : -TILE;
    mine.most = along == other && !lower ? -1 : TILE;
    return mine;
}

/* Whether element i of the share is in column c of the tile, and off the diagonal. */
INLINE bool is_stored(tile mine, share rows, int i, int c) {
    const int top = MAX_OF(c + mine.least, 0);
    const int bottom = c < mine.width ? MIN_OF(c + mine.most + 1, mine.height) : top;
    return (uint32_t)((int)rows.first + i * rows.gap - top) < (uint32_t)(bottom - top);
}

/* A `wide` tile is whole, aligned and off the diagonal. In the others, a product with an element
 * that is not stored is left out, as x may be infinite. conj(A) x is computed as conj(A conj(x)).
 */
INLINE void multiply_tile(bool wide, const stored_matrix *matrix, tile mine,
                          GLOBAL const element *x, int64_t x_step, LOCAL tile_sums *room) {
    const int lane = (int)get_local_id(0) % LANES, layer = (int)get_local_id(0) / LANES;
    const bool in_vectors = CPU ? wide : false;
    const share rows = share_of(wide, 0, lane, LANES, wide ? TILE + RUN : mine.height);
    numbers row_factors[DOWN], row_sums[DOWN];
    EACH_PACK(d) {
        const pack xs = load_reused(false, x + mine.row * x_step, x_step, further(rows, d * RUN));
        row_factors[d] = conjugate_all_if(matrix->mirrored == CONJUGATED, widen_pack(xs));
        row_sums[d] = all_of(ZERO);
    }
    HONE_UNROLL(1)
    for (int first = layer; first < TILE; first += RUNS(wide) * LAYERS) {
        pack as[UNROLL][DOWN];
        element xs[UNROLL];
        EACH_RUN(u, wide) {
            const int c = first + u * LAYERS;
            GLOBAL const element *column = column_at(matrix, mine.column + c) + mine.row;
            EACH_PACK(d) {
                const share some = further(rows, d * RUN);
                if (wide) {
                    as[u][d] = load_once(true, column, 1, some);
                    continue;
                }
                EACH_ELEMENT(i) {
                    as[u][d].at[i] = is_stored(mine, some, i, c) ? column[some.first + i * some.gap]
                                                                 : narrow(ZERO);
                }
            }
            xs[u] = wide || c < mine.width ? x[(mine.column + c) * x_step] : narrow(ZERO);
        }
        EACH_RUN(u, wide) {
            const int c = first + u * LAYERS;
            const number factor = used_as(matrix->straight, widen(xs[u]));
            numbers sums = all_of(ZERO);
            EACH_PACK(d) {
                const numbers values = widen_pack(as[u][d]);
                if (in_vectors) {
                    row_sums[d] = multiply_add_all(values, all_of(factor), row_sums[d]);
                    sums = multiply_add_all(values, row_factors[d], sums);
                    continue;
                }
                EACH_ELEMENT(i) {
                    if (wide || is_stored(mine, further(rows, d * RUN), i, c)) {
                        row_sums[d].at[i] = multiply_add(values.at[i], factor, row_sums[d].at[i]);
                        sums.at[0] = multiply_add(values.at[i], row_factors[d].at[i], sums.at[0]);
                    }
                }
            }
            room->columns[c][lane] = in_vectors ? sum_of(sums) : sums.at[0];
        }
    }
    EACH_PACK(d) {
        EACH_ELEMENT(i) {
            room->rows[layer][(int)rows.first + d * RUN + i * rows.gap] = row_sums[d].at[i];
        }
    }
}

INLINE number sum_local(LOCAL const number *values, int count, int gap) {
    number sum = values[0];
    for (int i = 1; i < count; i++) {
        sum = add(sum, values[i * gap]);
    }
    return sum;
}

OVERLAPPING(symv)
KERNEL FOR_RESIDENT_GROUPS(GROUP, 1, 1, RESIDENT / GROUP)
void symv(int64_t n, uint32_t tiles, MATRIX_PARAMETERS, GLOBAL const element *RESTRICT x,
          int64_t x_offset, int64_t x_step, GLOBAL number *RESTRICT partial) {
    LOCAL_ARRAY tile_sums room ALIGNED(16);
    AWAIT_TURN();
    const stored_matrix matrix = MATRIX_FROM_PARAMETERS;
    const bool lower = above == 0;
    const tile mine = tile_of(lower, n, tiles);
    const bool exists = mine.height > 0 && mine.width > 0;
    const bool regular = CPU ? true : curve == 0 && has_packed_columns(matrix.a, leading);
    if (regular && mine.row != mine.column && mine.height == TILE && mine.width == TILE) {
        multiply_tile(true, &matrix, mine, x + x_offset, x_step, &room);
    } else if (exists) {
        multiply_tile(false, &matrix, mine, x + x_offset, x_step, &room);
    }
    BARRIER();
    for (int at = (int)get_local_id(0); at < 2 * TILE; at += GROUP) {
        const int i = at % TILE;
        if (exists && at < TILE && straight && i < mine.height) {
            partial[(mine.column / TILE + !lower) * n + mine.row + i] =
                used_as(straight, sum_local(&room.rows[0][0] + i, LAYERS, TILE));
        }
        if (exists && at >= TILE && mirrored && i < mine.width) {
            partial[(mine.row / TILE + lower) * n + mine.column + i] =
                used_as(mirrored, sum_local(room.columns[i], LANES, 1));
        }
    }
}

/* TEAM work-items share the parts of one output. */
OVERLAPPING(symv_total)
KERNEL FOR_GROUP(GROUP, 1, 1)
void symv_total(int64_t n, number alpha, MATRIX_PARAMETERS, GLOBAL const element *x,
                int64_t x_offset, int64_t x_step, number beta, GLOBAL element *y, int64_t y_offset,
                int64_t y_step, GLOBAL const number *RESTRICT partial) {
    LOCAL_ARRAY number room[GROUP];
    AWAIT_TURN();
    const stored_matrix matrix = MATRIX_FROM_PARAMETERS;
    const int member = (int)get_local_id(0) / (GROUP / TEAM);
    const int64_t i =
        (int64_t)get_group_id(0) * (GROUP / TEAM) + (int)get_local_id(0) % (GROUP / TEAM);
    const bool lower = above == 0, leads = member == 0 && i < n;
    const int middle = (int)(i / TILE) + 1;
    const int begin = (lower ? straight : mirrored) ? 0 : middle;
    const int end = i >= n ? 0 : (lower ? mirrored : straight) ? (int)((n - 1) / TILE) + 2 : middle;

    /* Loaded now, so that they arrive together with the parts. */
    const number weight = leads && diagonal != ONES ? diagonal_at(&matrix, i) : ZERO;
    const number x_i = leads ? widen(x[x_offset + i * x_step]) : ZERO;
    number sum = ZERO;
    HONE_UNROLL(1)
    for (int first = begin + member; first < end; first += PARTS_IN_FLIGHT * TEAM) {
        number parts[PARTS_IN_FLIGHT];
        UNROLLED
        for (int u = 0; u < PARTS_IN_FLIGHT; u++) {
            parts[u] = first + u * TEAM < end ? partial[(first + u * TEAM) * n + i] : ZERO;
        }
        UNROLLED
        for (int u = 0; u < PARTS_IN_FLIGHT; u++) {
            sum = add(sum, parts[u]);
        }
    }
    fold(&sum, 1, member, TEAM, GROUP / TEAM, room);
    if (leads) {
        sum = diagonal == ONES ? add(sum, x_i) : multiply_add(weight, x_i, sum);
        blend(alpha, sum, beta, y + y_offset + i * y_step);
    }
}
