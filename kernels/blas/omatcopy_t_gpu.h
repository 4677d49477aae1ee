/* omatcopy_t.cl on a GPU: the group transposes its tile in local memory, so that both its reads and
 * its writes coalesce. */
#ifndef HONE_BLAS_OMATCOPY_T_GPU_H
#define HONE_BLAS_OMATCOPY_T_GPU_H

#define PACKS (DOWN * COLUMNS / GROUP) /* of one work-item */
#define UNROLL (PACKS < 8 ? PACKS : 8)
#define NARROW_RUNS (UNROLL < 4 ? UNROLL : 4)

/* An odd number of words, which spreads a row over the banks. */
#define PITCH (ROWS + (PRECISION == 16 ? 2 : 1))

/* Reserving at least BALLAST KiB lowers occupancy, which keeps concurrent accesses closer
 * together. */
#define LOCAL_ELEMENTS                                                                             \
    (COLUMNS * PITCH * ELEMENT_BYTES > BALLAST * 1024 ? COLUMNS * PITCH                            \
                                                      : BALLAST * 1024 / ELEMENT_BYTES)

/* Reads the work-item's packs from `first` on. `a` and `b` point at the tile, of which `rows` by
 * `columns` lie within the matrix. */
INLINE void read_packs(bool wide, int first, GLOBAL const element *a, int64_t leading, int rows,
                       int columns, LOCAL element *tile) {
    pack loaded[UNROLL];
    EACH_RUN(u, wide) {
        const uint32_t slot = (first + u) * GROUP + (uint32_t)get_local_id(0);
        const int column = slot / DOWN;
        const share mine = share_of(wide, 0, slot % DOWN, DOWN, rows);
        loaded[u] = load_once(wide, a + column * leading, 1, only_if(column < columns, mine));
    }
    EACH_RUN(u, wide) {
        const uint32_t slot = (first + u) * GROUP + (uint32_t)get_local_id(0);
        const share mine = share_of(wide, 0, slot % DOWN, DOWN, rows);
        UNROLLED
        for (int i = 0; i < PACK; i++) {
            tile[slot / DOWN * PITCH + (int)mine.first + i * mine.gap] = loaded[u].at[i];
        }
    }
}

INLINE void read_tile(bool wide, GLOBAL const element *a, int64_t leading, int rows, int columns,
                      LOCAL element *tile) {
    HONE_UNROLL(1)
    for (int first = 0; first < PACKS; first += RUNS(wide)) {
        read_packs(wide, first, a, leading, rows, columns, tile);
    }
}

INLINE void write_tile(bool wide, LOCAL const element *tile, int rows, int columns, number alpha,
                       bool conjugate_a, GLOBAL element *b, int64_t leading) {
    HONE_UNROLL(2)
    for (int p = 0; p < PACKS; p++) {
        const uint32_t slot = p * GROUP + (uint32_t)get_local_id(0);
        const int row = slot / ACROSS;
        const share mine = share_of(wide, 0, slot % ACROSS, ACROSS, columns);
        pack turned;
        UNROLLED
        for (int i = 0; i < PACK; i++) {
            turned.at[i] = tile[((int)mine.first + i * mine.gap) * PITCH + row];
        }
        store(wide, b + row * leading, 1, only_if(row < rows, mine),
              scaled(alpha, conjugate_a, turned));
    }
}

#endif
