/* omatcopy_t.cl on a CPU: a work-item transposes a square of PACK packs in its registers. Picking
 * the elements out of memory instead would take a slow gather for each pack. */
#ifndef HONE_BLAS_OMATCOPY_T_CPU_H
#define HONE_BLAS_OMATCOPY_T_CPU_H

#if PRECISION == 3232
#define EVEN_ELEMENTS s014589cd
#define ODD_ELEMENTS s2367abef
#elif PRECISION == 6464
#define EVEN_ELEMENTS s0145
#define ODD_ELEMENTS s2367
#else
#define EVEN_ELEMENTS even
#define ODD_ELEMENTS odd
#endif

#define EACH_PACK(i) UNROLLED for (int i = 0; i < PACK; i++)

/* Transposes by perfect shuffles: each round rotates the bits of an element's index by one. */
INLINE void transpose_square(stored_vector *square) {
    UNROLLED
    for (int left = PACK; left > 1; left /= 2) {
        stored_vector shuffled[PACK];
        EACH_PACK(i) {
            const stored_vector low = square[2 * i % PACK], high = square[2 * i % PACK + 1];
            shuffled[i] = i < PACK / 2 ? (stored_vector)(low.EVEN_ELEMENTS, high.EVEN_ELEMENTS)
                                       : (stored_vector)(low.ODD_ELEMENTS, high.ODD_ELEMENTS);
        }
        EACH_PACK(i) {
            square[i] = shuffled[i];
        }
    }
}

/* `a` and `b` point at the tile, of which `rows` by `columns` lie within the matrix. */
INLINE void transpose_squares(int rows, int columns, number alpha, bool conjugate_a,
                              GLOBAL const element *a, int64_t a_leading, GLOBAL element *b,
                              int64_t b_leading) {
    HONE_UNROLL(1)
    for (int at = (int)get_local_id(0); at < DOWN * ACROSS; at += GROUP) {
        const int row = at / ACROSS * PACK, column = at % ACROSS * PACK;
        const share down = share_of(true, row, 0, 1, rows);
        const share across = share_of(true, column, 0, 1, columns);
        stored_vector square[PACK];
        HONE_UNROLL(1)
        for (int i = 0; i < PACK; i++) {
            const share mine = only_if(holds(across, i), down);
            square[i] = load_once(true, a + (column + i) * a_leading, 1, mine).bits;
        }
        transpose_square(square);
        HONE_UNROLL(1)
        for (int i = 0; i < PACK; i++) {
            const pack transposed = {square[i]};
            store(true, b + (row + i) * b_leading, 1, only_if(holds(down, i), across),
                  scaled(alpha, conjugate_a, transposed));
        }
    }
}

#endif
