/* Random cases of level 2 on bands and triangles. The reference is OpenBLAS on the
 * matrix written out in full, which also serves the complex symmetric routines that it lacks. */
#ifndef BLAS_STORED_CASES_H
#define BLAS_STORED_CASES_H

#include "cases.h"

#include "base/text.h"
#include "blas/handle.h"

typedef enum storage {
    WHOLE,
    BAND,
    PACKED
} storage;

typedef enum structure {
    GENERAL,
    SYMMETRIC,
    HERMITIAN,
    TRIANGULAR
} structure;

typedef struct subject {
    storage kept;
    structure kind;
    hone_layout layout;
    hone_triangle triangle;
    hone_diagonal diagonal;
    hone_transpose op;
    int m, n, k, below, above, leading;
    bool is_square; /* the buffer reaches the last diagonal element, as level 3 asks */
    operand a;
} subject;

static inline bool is_stored(const subject *s, int i, int j) {
    return i - j <= s->below && j - i <= s->above && (i != j || s->diagonal != HONE_UNIT);
}

/* CBLAS's storage schemes. */
static inline int position(const subject *s, int i, int j) {
    const bool by_column = s->layout == HONE_COLUMN_MAJOR;
    const int line = by_column ? j : i, along = by_column ? i : j;
    if (s->kept == PACKED) {
        const bool grows = by_column == (s->triangle == HONE_UPPER);
        return along + line * (grows ? line + 1 : 2 * s->n - line - 1) / 2;
    }
    return line * s->leading + along +
           (s->kept == BAND ? (by_column ? s->above : s->below) - line : 0);
}

/* Declares i and j. */
#define EACH_STORED(s)                                                                             \
    for (int j = 0; j < (s)->n; j++)                                                               \
        for (int i = j > (s)->above ? j - (s)->above : 0; i < (s)->m && i <= j + (s)->below; i++)  \
            if (is_stored(s, i, j))

static inline subject any_subject(const trial *run, storage kept, structure kind, int n, int k) {
    subject s = {kept, kind, any_layout(run), .m = n, .n = n, .k = k};
    s.triangle = below(run, 2) ? HONE_LOWER : HONE_UPPER;
    const bool may_be_unit = kind == TRIANGULAR && n > 1 && k > 0; /* else no kernel would run */
    s.diagonal = may_be_unit && below(run, 2) ? HONE_UNIT : HONE_NON_UNIT;
    s.op =
        HONE_NO_TRANSPOSE + (kind == GENERAL || kind == TRIANGULAR ? (unsigned)below(run, 3) : 0);
    *(s.triangle == HONE_LOWER ? &s.below : &s.above) = kept == BAND ? k : n;
    return s;
}

/* Gives it elements up to `size`. All else is NaN, and the buffer may end with the last of them. A
 * triangle gets a diagonal near 1, and a Hermitian diagonal NaN for imaginary parts. */
static inline void populate(const trial *run, subject *s, double size) {
    const int least = s->kept == BAND ? s->below + s->above + 1 : s->n;
    s->leading = run->tidy ? (least + 7) / 8 * 8 : least + below(run, 3);
    int span = s->is_square ? position(s, s->n - 1, s->n - 1) + 1 : 1;
    EACH_STORED(s) {
        span = position(s, i, j) < span ? span : position(s, i, j) + 1;
    }
    s->a = random_vector(run->queue, run->precision, span, 1, run->tidy, run->random);
    assert_non_null(s->a.owned);
    s->a.matrix.leading = s->leading;
    for (int at = 0; at < span; at++) {
        disown_element(&s->a, at);
    }
    EACH_STORED(s) {
        exact *value = &s->a.values[position(s, i, j)];
        s->a.owned[s->a.vector.offset + position(s, i, j)] = true;
        *value = i != j                                 ? *value * size
                 : s->kind == HERMITIAN                 ? CMPLX(creal(*value), NAN)
                 : s->kind != TRIANGULAR                ? *value
                 : precision_is_complex(run->precision) ? *value / cabs(*value)
                                                        : 1 + *value / 4;
    }
    upload_operand(&s->a);
}

static inline exact element_at(const subject *s, int i, int j) {
    if (is_stored(s, i, j)) {
        const exact value = s->a.values[position(s, i, j)];
        return i == j && s->kind == HERMITIAN ? creal(value) : value;
    }
    if ((s->kind == SYMMETRIC || s->kind == HERMITIAN) && is_stored(s, j, i)) {
        const exact value = s->a.values[position(s, j, i)];
        return s->kind == HERMITIAN ? conj(value) : value;
    }
    return i == j;
}

/* Column-major. The caller frees it. */
static inline exact *written_out(const subject *s) {
    exact *full = malloc((size_t)s->m * (size_t)s->n * sizeof *full);
    assert_non_null(full);
    for (int at = 0; at < s->m * s->n; at++) {
        full[at] = element_at(s, at % s->m, at / s->m);
    }
    return full;
}

static inline exact *entry(const operand *vector, int length, int i) {
    return vector->values + (ptrdiff_t)(vector->step > 0 ? i : i - length + 1) * vector->step;
}

static inline void describe_subject(const trial *run, const char *work, const subject *s) {
    describe_case("%s %dx%d, storage %d, structure %d, layout %d, op %d, diagonal %d, "
                  "%d below and %d above, leading %d with %s",
                  work, s->m, s->n, s->kept, s->kind, s->layout, s->op, s->diagonal, s->below,
                  s->above, s->leading, run->params);
}

static inline hone_place place_of(const subject *s) {
    return (hone_place){s->a.matrix.buffer, s->a.matrix.offset};
}

static inline hone_status call_product(const trial *run, const subject *s, exact alpha,
                                       hone_vector x, exact beta, hone_vector y) {
    const bool hermitian = s->kind == HERMITIAN;
    if (s->kind == GENERAL) {
        return hone_blas_gbmv(run->blas, run->precision, s->layout, s->op, s->m, s->n, s->below,
                              s->above, scalar_of(alpha), s->a.matrix, x, scalar_of(beta), y, NULL);
    }
    if (s->kept == BAND) {
        return (hermitian ? hone_blas_hbmv : hone_blas_sbmv)(
            run->blas, run->precision, s->layout, s->triangle, s->n, s->k, scalar_of(alpha),
            s->a.matrix, x, scalar_of(beta), y, NULL);
    }
    if (s->kept == PACKED) {
        return (hermitian ? hone_blas_hpmv : hone_blas_spmv)(
            run->blas, run->precision, s->layout, s->triangle, s->n, scalar_of(alpha), place_of(s),
            x, scalar_of(beta), y, NULL);
    }
    return (hermitian ? hone_blas_hemv : hone_blas_symv)(run->blas, run->precision, s->layout,
                                                         s->triangle, s->n, scalar_of(alpha),
                                                         s->a.matrix, x, scalar_of(beta), y, NULL);
}

static inline hone_status call_triangular(const trial *run, const subject *s, bool solves,
                                          hone_vector x) {
    if (s->kept == BAND) {
        return (solves ? hone_blas_tbsv : hone_blas_tbmv)(run->blas, run->precision, s->layout,
                                                          s->triangle, s->op, s->diagonal, s->n,
                                                          s->k, s->a.matrix, x, NULL);
    }
    if (s->kept == PACKED) {
        return (solves ? hone_blas_tpsv : hone_blas_tpmv)(run->blas, run->precision, s->layout,
                                                          s->triangle, s->op, s->diagonal, s->n,
                                                          place_of(s), x, NULL);
    }
    return (solves ? hone_blas_trsv : hone_blas_trmv)(run->blas, run->precision, s->layout,
                                                      s->triangle, s->op, s->diagonal, s->n,
                                                      s->a.matrix, x, NULL);
}

/* Whether trsv_pipelined can run. PoCL's groups are threads, so they may wait for each other too.
 */
static inline bool groups_may_wait(hone_queue *queue) {
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(queue, NULL, &blas));
    const bool pipelines = blas->pipeline_rows > 0;
    hone_blas_release(blas);
    const char *name = hone_device_name(hone_queue_device(queue));
    return pipelines || string_starts(name, "pthread-") || string_starts(name, "cpu-");
}

/* Of rank 1 if y is NULL. */
static inline hone_status call_update(const trial *run, const subject *s, exact alpha,
                                      hone_vector x, const hone_vector *y) {
#define OPENING run->blas, run->precision, s->layout, s->triangle, s->n
    const bool hermitian = s->kind == HERMITIAN;
    const hone_scalar factor = scalar_of(alpha);
    if (s->kept == PACKED) {
        return y           ? (hermitian ? hone_blas_hpr2 : hone_blas_spr2)(OPENING, factor, x, *y,
                                                                 place_of(s), NULL)
               : hermitian ? hone_blas_hpr(OPENING, factor.real, x, place_of(s), NULL)
                           : hone_blas_spr(OPENING, factor, x, place_of(s), NULL);
    }
    return y ? (hermitian ? hone_blas_her2 : hone_blas_syr2)(OPENING, factor, x, *y, s->a.matrix,
                                                             NULL)
           : hermitian ? hone_blas_her(OPENING, factor.real, x, s->a.matrix, NULL)
                       : hone_blas_syr(OPENING, factor, x, s->a.matrix, NULL);
#undef OPENING
}

#endif
