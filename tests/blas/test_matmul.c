/* The extended GEMM against sums in double precision, in each method that the device has. */
#include "cases.h"

#include "../../bench/peers/dtype.h"
#include "blas/handle.h"
#include "device/backend.h"

#include <float.h>

enum {
    MOST_PRODUCTS = 5
};

/* One program. The types and ops are column-major ones. */
typedef struct program {
    int least_capability; /* 0 for any device, and -1 for CPUs; 90 is for Hopper alone */
    hone_dtype type_a, type_b;
    char ops[3];
    bool regular;
    const char *params;
} program;

#define EAGER ",SAVING=512"
#define CPU "METHOD=CPU,TILE_M=32,TILE_N=32,TILE_K=32,WARPS_N=1" EAGER
#define TILED "METHOD=TILED,TILE_K=8,WARPS_M=2" EAGER
#define MMA "METHOD=MMA,TILE_M=128,TILE_N=64,TILE_K=32,WARPS_M=2,WARPS_N=2,STAGES=3" EAGER
#define WGMMA "METHOD=WGMMA,WARPS_N=8,STAGES=4,TILE_N=128" EAGER
#define CLUSTERED "METHOD=WGMMA,WARPS_N=8,STAGES=4,TILE_M=256,TILE_N=256,CLUSTER=2" EAGER

static const program programs[] = {
    {-1, HONE_BF16, HONE_BF16, "NT", false, CPU},
    {-1, HONE_I8, HONE_I8, "TN", true, CPU},
    {0, HONE_E4M3, HONE_E5M2, "TN", true, TILED},
    {0, HONE_F16, HONE_F16, "TN", true, "METHOD=DIRECT,TILE_M=16,TILE_N=16,TILE_K=8,WARPS_N=1"},
    {80, HONE_I8, HONE_I8, "NT", false, TILED},
    {80, HONE_BF16, HONE_BF16, "NT", false, MMA},
    {80, HONE_F16, HONE_F16, "TN", true, "METHOD=MMA,TILE_N=16,WARPS_M=4,WARPS_N=1,STAGES=4" EAGER},
    {80, HONE_E5M2, HONE_E4M3, "TN", true, MMA},
    {80, HONE_I8, HONE_I8, "TN", true, MMA},
    {90, HONE_BF16, HONE_BF16, "TN", true, WGMMA ",TILE_M=256"},
    {90, HONE_F16, HONE_F16, "NT", true, "METHOD=WGMMA,STAGES=6" EAGER},
    {90, HONE_E4M3, HONE_E5M2, "TN", true, WGMMA ",TILE_M=128"},
    {90, HONE_I8, HONE_I8, "TN", true, WGMMA ",TILE_M=192"},
    {90, HONE_BF16, HONE_BF16, "NN", true, CLUSTERED},
    {90, HONE_E4M3, HONE_E4M3, "TN", true, CLUSTERED},
    {90, HONE_I8, HONE_I8, "TN", true, CLUSTERED},
};

/* One buffer for an operand of all products. Between the matrices all bits are set, a NaN. */
typedef struct pool {
    hone_dtype type;
    int64_t count;
    char *values;
    hone_buffer *buffer;
} pool;

static hone_matrix add_matrix(const trial *run, pool *to, bool by_column, int64_t rows,
                              int64_t columns) {
    const int64_t line = by_column ? rows : columns, lines = by_column ? columns : rows;
    const int64_t bytes = dtype_bytes(to->type);
    const hone_matrix added = {NULL, to->count + (run->tidy ? 16 : 1),
                               run->tidy ? line / 16 * 16 + 16 : line + 1 + below(run, 3)};
    const int64_t count = (added.offset + added.leading * lines) / 16 * 16 + 16;
    to->values = realloc(to->values, (size_t)(count * bytes));
    assert_non_null(to->values);
    memset(to->values + to->count * bytes, 0xff, (size_t)((count - to->count) * bytes));
    for (int64_t i = 0; i < line * lines; i++) {
        dtype_store_random(to->type, to->values, added.offset + i / line * added.leading + i % line,
                           run->random);
    }
    to->count = count;
    return added;
}

static hone_place add_vector(const trial *run, pool *to, int64_t length) {
    return (hone_place){NULL, add_matrix(run, to, true, length, 1).offset};
}

static int64_t place_in(hone_matrix matrix, bool by_column, int64_t row, int64_t column) {
    return matrix.offset +
           (by_column ? row + column * matrix.leading : column + row * matrix.leading);
}

typedef struct matmul_case {
    hone_matmul_form form;
    hone_matmul_product products[MOST_PRODUCTS];
    size_t count;
    pool a, b, c, scales, bias;
    bool a_by_column, b_by_column, c_by_column;
    bool is_usual; /* alpha is not 0, and beta is */
} matmul_case;

static double value_of(const pool *from, hone_place place, int64_t index, double otherwise) {
    return place.buffer ? dtype_load(from->type, from->values, place.offset + index) : otherwise;
}

static double *widen(const pool *from) {
    double *wide = calloc((size_t)from->count, sizeof *wide);
    assert_non_null(wide);
    for (int64_t i = 0; i < from->count; i++) {
        wide[i] = dtype_load(from->type, from->values, i);
    }
    return wide;
}

/* Hopper keeps about 14 bits while it adds up 128 products of FP8. */
static double sum_tolerance(const trial *run, hone_dtype type) {
    return strstr(run->params, "WGMMA") && dtype_bytes(type) == 1 && type != HONE_I8 ? 1e-3 : 2e-6;
}

/* Then it puts C's old value back into `result`. */
static void assert_element(const trial *run, const matmul_case *made, size_t index, int64_t i,
                           int64_t j, double *const wide[2], char *result) {
    const hone_matmul_form *form = &made->form;
    const hone_matmul_product *one = &made->products[index];
    double sum = 0, size = 0;
    for (int64_t p = 0; one->alpha != 0 && p < one->k; p++) {
        const double term = wide[0][place_in(one->a, made->a_by_column, i, p)] *
                            wide[1][place_in(one->b, made->b_by_column, p, j)];
        sum += term;
        size += fabs(term);
    }
    const int64_t at = place_in(one->c, made->c_by_column, i, j), bytes = dtype_bytes(form->type_c);
    const double scale = one->alpha *
                         value_of(&made->scales, one->scale_a, form->scale_a_each_row * i, 1) *
                         value_of(&made->scales, one->scale_b, form->scale_b_each_column * j, 1);
    const double bias = value_of(&made->bias, one->bias, form->bias_each_row ? i : j, 0);
    const double old =
        one->beta != 0 ? one->beta * dtype_load(form->type_c, made->c.values, at) : 0;
    const double right = activated(form->activation, scale * sum + bias + old);
    const double tolerance = form->type_c == HONE_I32
                                 ? 0
                                 : ldexp(fabs(right), -1 - dtype_fraction_bits(form->type_c)) +
                                       1e-7 +
                                       sum_tolerance(run, form->type_a) * size * fabs(scale) +
                                       1e-6 * (fabs(bias) + fabs(old));
    const double got = dtype_load(form->type_c, result, at);
    if (!(fabs(got - right) <= tolerance)) {
        fail_msg("%s: C(%d, %d) is %.9g, not %.9g, in product %zu of %zu, %dx%dx%d, layout %d, "
                 "types %d %d %d, activation %d, beta %g",
                 run->params, (int)i, (int)j, got, right, index, made->count, (int)one->m,
                 (int)one->n, (int)one->k, form->layout, form->type_a, form->type_b, form->type_c,
                 form->activation, one->beta);
    }
    memcpy(result + at * bytes, made->c.values + at * bytes, (size_t)bytes);
}

static void assert_results(const trial *run, const matmul_case *made) {
    const size_t bytes = hone_buffer_bytes(made->c.buffer);
    double *const wide[2] = {widen(&made->a), widen(&made->b)};
    char *result = malloc(bytes);
    assert_ok(hone_buffer_read(run->queue, made->c.buffer, 0, result, bytes));
    for (size_t index = 0; index < made->count; index++) {
        const hone_matmul_product *one = &made->products[index];
        for (int64_t at = 0; at < one->m * one->n; at++) {
            assert_element(run, made, index, at % one->m, at / one->m, wide, result);
        }
    }
    assert_true(memcmp(result, made->c.values, bytes) == 0); /* nothing else was written */
    free(result);
    free(wide[0]);
    free(wide[1]);
}

static hone_matmul_form any_form(const trial *run, const program *tried) {
    static const hone_dtype wide[] = {HONE_BF16, HONE_F16, HONE_F32, HONE_I32};
    const hone_layout layout = any_layout(run);
    const bool exchanges = layout == HONE_ROW_MAJOR;
    const hone_dtype type_c = wide[below(run, tried->type_a == HONE_I8 ? 4 : 3)];
    hone_matmul_form form = {
        .layout = layout,
        .op_a = tried->ops[exchanges] == 'T' ? HONE_TRANSPOSE : HONE_NO_TRANSPOSE,
        .op_b = tried->ops[!exchanges] == 'T' ? HONE_TRANSPOSE : HONE_NO_TRANSPOSE,
        .type_a = exchanges ? tried->type_b : tried->type_a,
        .type_b = exchanges ? tried->type_a : tried->type_b,
        .type_c = type_c};
    form.type_bias = wide[below(run, 3)];
    form.activation =
        type_c == HONE_I32 ? HONE_NO_ACTIVATION : (hone_activation)below(run, HONE_SILU + 1);
    form.scale_a_each_row = below(run, 2);
    form.scale_b_each_column = below(run, 2);
    form.bias_each_row = below(run, 2);
    return form;
}

static void add_product(const trial *run, matmul_case *made, const int64_t sizes[3]) {
    const hone_matmul_form *form = &made->form;
    const int64_t m = sizes[0], n = sizes[1], k = sizes[2];
    const float alpha = form->type_a == HONE_I8 ? 0x1p-14F : below(run, 2) ? 1 : -0.375F;
    hone_matmul_product *one = &made->products[made->count++];
    *one =
        (hone_matmul_product){.m = m,
                              .n = n,
                              .k = k,
                              .alpha = !run->tidy || made->is_usual || below(run, 12) ? alpha : 0};
    one->beta = made->is_usual || below(run, 4) ? 0 : form->type_c == HONE_I32 ? 1 : 1.5F;
    one->alpha = form->type_c == HONE_I32 ? 1 : one->alpha;
    one->a = add_matrix(run, &made->a, made->a_by_column, m, k);
    one->b = add_matrix(run, &made->b, made->b_by_column, k, n);
    one->c = add_matrix(run, &made->c, made->c_by_column, m, n);
    one->scale_a = add_vector(run, &made->scales, form->scale_a_each_row ? m : 1);
    one->scale_b = add_vector(run, &made->scales, form->scale_b_each_column ? n : 1);
    one->bias = add_vector(run, &made->bias, form->bias_each_row ? m : n);

    /* What must not be read. */
    for (int64_t at = 0; one->beta == 0 && at < m * n; at++) {
        const int64_t bytes = dtype_bytes(form->type_c);
        memset(made->c.values + place_in(one->c, made->c_by_column, at % m, at / m) * bytes, 0xff,
               (size_t)bytes);
    }
}

/* Small enough that no operand is copied. One in four is deep, so that k is split. */
static void any_sizes(const trial *run, const matmul_case *made, int64_t sizes[3]) {
    const bool deep = below(run, 4) == 0, pairs = run->tidy && dtype_bytes(made->a.type) == 1;
    const int64_t step = below(run, 3) ? 8 : 1;
    sizes[0] = divide_up(awkward(run, deep ? 24 : run->most_elements), step) * step;
    sizes[1] = divide_up(awkward(run, deep ? 24 : run->most_elements), step) * step;
    sizes[2] = deep ? 1400 + below(run, 600) : awkward(run, run->tidy ? run->most_elements : 40);
    sizes[2] += pairs ? sizes[2] % 2 : 0;
    if (made->count > 0 && below(run, 4) == 0) {
        sizes[below(run, 3)] = 0;
    }
}

static hone_buffer *buffer_of(const trial *run, const void *values, size_t bytes) {
    hone_buffer *buffer = NULL;
    assert_ok(hone_buffer_create(run->queue, bytes, &buffer));
    assert_ok(hone_buffer_write(run->queue, buffer, 0, values, bytes));
    return buffer;
}

/* `sizes` may be NULL, for one product or a group at random. */
static void try_case(const trial *run, hone_matmul_form form, const int64_t *sizes) {
    const bool by_column = form.layout == HONE_COLUMN_MAJOR;
    matmul_case made = {form,
                        .a.type = form.type_a,
                        .b.type = form.type_b,
                        .c.type = form.type_c,
                        .scales.type = HONE_F32,
                        .bias.type = form.type_bias,
                        .a_by_column = by_column == (form.op_a == HONE_NO_TRANSPOSE),
                        .b_by_column = by_column == (form.op_b == HONE_NO_TRANSPOSE),
                        .c_by_column = by_column,
                        .is_usual = sizes && run->tidy};
    for (int left = sizes || below(run, 3) ? 1 : 2 + below(run, MOST_PRODUCTS - 1); left--;) {
        int64_t drawn[3];
        any_sizes(run, &made, drawn);
        add_product(run, &made, sizes ? sizes : drawn);
    }
    pool *const pools[] = {&made.a, &made.b, &made.c, &made.scales, &made.bias};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const size_t bytes = (size_t)(pools[i]->count * dtype_bytes(pools[i]->type));
        pools[i]->buffer = buffer_of(run, pools[i]->values, bytes);
    }
    const unsigned fused = form.type_c == HONE_I32 ? 0 : (unsigned)below(run, 8);
    for (hone_matmul_product *one = made.products; one < made.products + made.count; one++) {
        one->a.buffer = made.a.buffer;
        one->b.buffer = made.b.buffer;
        one->c.buffer = made.c.buffer;
        one->scale_a.buffer = fused & 1U ? made.scales.buffer : NULL;
        one->scale_b.buffer = fused & 2U ? made.scales.buffer : NULL;
        one->bias.buffer = fused & 4U && below(run, 8) ? made.bias.buffer : NULL;
    }
    assert_ok(hone_blas_matmul(run->blas, &form, made.products, made.count, NULL));
    assert_results(run, &made);
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        hone_buffer_release(pools[i]->buffer);
        free(pools[i]->values);
    }
}

/* Operands in the other orientation, at odd addresses and with an odd k, end in the same program.
 */
static void try_copies(trial run, const program *tried) {
    const int64_t sizes[] = {257, 259, dtype_bytes(tried->type_a) == 1 ? 67 : 1011};
    program other = *tried;
    memcpy(other.ops, "NT", sizeof other.ops);
    run.tidy = false;
    try_case(&run, any_form(&run, &other), sizes);
}

/* With four compute units, a persistent group takes several tiles, and may write some of each
 * during the next one's main loop. That takes 11 stages of 64 halves, which the first case lacks.
 * The deepest end with a slice of a tile. */
static void try_successive_tiles(const trial *run, const program *tried) {
    static const int64_t depths[] = {640, 704, 712, 1000, 1504};
    uint64_t *units = &((hone_device *)tested_device)->limits[HONE_LIMIT_COMPUTE_UNITS];
    const uint64_t real_units = *units;
    *units = 4;
    for (size_t i = 0; i < 15; i++) {
        hone_matmul_form form = any_form(run, tried);
        if (i < 12) {
            form.type_c = i % 2 ? HONE_F16 : HONE_BF16;
            form.activation = (hone_activation)(i / 2 % (HONE_SILU + 1));
        }
        const bool exchanges = form.layout == HONE_ROW_MAJOR;
        int64_t sizes[3];
        sizes[exchanges] = 1032 + 8 * below(run, 32);
        sizes[!exchanges] = 129 + below(run, 128);
        sizes[2] = depths[i ? 1 + i % 4 : 0] * 2 / dtype_bytes(tried->type_a);
        try_case(run, form, sizes);
        assert_true(hone_plan_geometry(run->blas->latest, 2)->groups[0] <= 8);
    }
    *units = real_units;
}

/* Each bit pattern of A's upper byte, times a B of 1. */
static void try_every_value(const trial *run, const program *tried) {
    enum {
        COUNT = 256,
        LEADING = 16
    };
    const size_t bytes = (size_t)dtype_bytes(tried->type_a);
    uint8_t a[COUNT * LEADING * 2] = {0}, b[LEADING * 2] = {0};
    float c[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        a[(i * LEADING + 1) * bytes - 1] = (uint8_t)i;
    }
    dtype_store(tried->type_b, b, 0, 1);
    hone_matmul_product one = {.m = COUNT,
                               .n = 1,
                               .k = 2,
                               .alpha = 1,
                               .a.leading = LEADING,
                               .b.leading = LEADING,
                               .c.leading = COUNT};
    one.a.buffer = buffer_of(run, a, sizeof a);
    one.b.buffer = buffer_of(run, b, sizeof b);
    assert_ok(hone_buffer_create(run->queue, sizeof c, &one.c.buffer));
    const hone_matmul_form form = {HONE_COLUMN_MAJOR, HONE_TRANSPOSE, HONE_NO_TRANSPOSE,
                                   tried->type_a,     tried->type_b,  .type_c = HONE_F32};
    assert_ok(hone_blas_matmul(run->blas, &form, &one, 1, NULL));
    assert_ok(hone_buffer_read(run->queue, one.c.buffer, 0, c, sizeof c));
    for (int64_t i = 0; i < COUNT; i++) {
        const double right = dtype_load(tried->type_a, a, i * LEADING);
        assert_true(isnan(right) ? isnan(c[i]) : c[i] == right);
    }
    hone_buffer_release(one.a.buffer);
    hone_buffer_release(one.b.buffer);
    hone_buffer_release(one.c.buffer);
}

/* To nearest even, and to infinity past the type's range. */
static double rounded(hone_dtype type, double number) {
    assert_true(type <= HONE_BF16);
    const int top = 1 << (dtype_exponent_bits(type) - 1);
    if (!(fabs(number) < ldexp(1, top))) {
        return number * INFINITY;
    }
    uint32_t bits = 0;
    dtype_store(type, &bits, 0, number);
    return dtype_load(type, &bits, 0);
}

/* With a k of 0, C is the activation of the bias. A and B have no buffers, and their scales are
 * ignored with them. */
static void try_extreme_outputs(const trial *run, const program *tried, hone_dtype type_c,
                                hone_activation activation) {
    static const float bias[] = {INFINITY,    -INFINITY,   NAN,       0,         FLT_MAX,  -FLT_MAX,
                                 1e20F,       -1e20F,      65519,     65520,     100,      -100,
                                 0x1.002p0F,  0x1.006p0F,  0x1.01p0F, 0x1.03p0F, 0x1p-25F, 0x3p-25F,
                                 0x1.ffp127F, 0x1.fep127F, 6,         -6,        20,       -20};
    const int64_t m = COUNT_OF(bias);
    float c[COUNT_OF(bias)] = {0};
    const hone_place vector = {buffer_of(run, bias, sizeof bias), 0};
    hone_matmul_form form = {HONE_COLUMN_MAJOR, HONE_TRANSPOSE,          HONE_NO_TRANSPOSE,
                             tried->type_a,     tried->type_b,           type_c,
                             HONE_F32,          .activation = activation};
    form.scale_a_each_row = form.bias_each_row = true;
    hone_matmul_product one = {.m = m, .n = 1, .alpha = 1, .a.leading = 1, .b.leading = 1};
    one.c = (hone_matrix){buffer_of(run, c, sizeof c), 0, m};
    one.scale_a = one.scale_b = one.bias = vector;
    assert_ok(hone_blas_matmul(run->blas, &form, &one, 1, NULL));
    assert_ok(hone_buffer_read(run->queue, one.c.buffer, 0, c, sizeof c));
    for (int64_t i = 0; i < m; i++) {
        const double right = rounded(type_c, activated(activation, bias[i]));
        const double got = dtype_load(type_c, c, i);
        const double tolerance = activation > HONE_RELU && fabsf(bias[i]) < 100
                                     ? 1e-5 + ldexp(fabs(right), -dtype_fraction_bits(type_c))
                                     : 1e-30;
        if (isnan(right) ? !isnan(got) : got != right && !(fabs(got - right) <= tolerance)) {
            fail_msg("%s: activation %d of %g is %.9g in type %d, not %.9g", run->params,
                     activation, bias[i], got, type_c, right);
        }
    }
    hone_buffer_release(one.c.buffer);
    hone_buffer_release(vector.buffer);
}

static bool device_has(const program *tried) {
    const char *architecture = hone_device_architecture(tested_device);
    const long capability =
        strncmp(architecture, "SM", 2) == 0 ? lround(10 * strtod(architecture + 2, NULL)) : 0;
    return tried->least_capability < 0 ? device_is_cpu(tested_device)
           : tried->least_capability == 90
               ? capability == 90 && (testing_cuda() || !strstr(tried->params, "CLUSTER"))
               : capability >= tried->least_capability;
}

static void try_program(hone_queue *queue, const program *tried, random_state *random) {
    const hone_dtype a = tried->type_a;
    const int types = 1 + (a == HONE_F16 || a == HONE_E5M2) + 2 * (tried->type_b == HONE_E5M2);
    const shape size = {8,
                        {64, 64, 64, 1, 1 + (tried->ops[0] == 'T'), 1 + (tried->ops[1] == 'T'),
                         1 + tried->regular, types}};
    const char *variant = a == HONE_I8 ? "int8" : dtype_bytes(a) == 1 ? "fp8" : "16";
    forced_blas forced =
        force_in_variant(queue, "hone/blas/matmul.json", variant, size, tried->params, random);
    const trial run = {.queue = queue,
                       .blas = forced.blas,
                       .params = tried->params,
                       .random = random,
                       .tidy = tried->regular,
                       .most_elements = device_is_cpu(tested_device) ? 100 : 300};
    for (int i = 0; i < setting("TEST_CASES", 40); i++) {
        try_case(&run, any_form(&run, tried), NULL);
    }
    if (tried->least_capability == 90) {
        try_successive_tiles(&run, tried);
    }
    assert_true(forced_was_used(&forced));
    if (tried->regular && strcmp(tried->ops, "TN") == 0) {
        try_every_value(&run, tried);
        try_copies(run, tried);
        for (hone_dtype type_c = HONE_F32; type_c <= HONE_BF16; type_c++) {
            for (hone_activation activation = 0; activation <= HONE_SILU; activation++) {
                try_extreme_outputs(&run, tried, type_c, activation);
            }
        }
        assert_true(forced_was_used(&forced));
    }

    /* Without scratch. Regular operands then take another program, so only those for NT do. */
    if (strcmp(tried->ops, "NT") == 0) {
        forced.blas->lacks_scratch = true;
        for (int i = 0; i < setting("TEST_CASES", 40) / 2; i++) {
            try_case(&run, any_form(&run, tried), NULL);
        }
    }
    release_forced(&forced);
}

/* TEST_PROGRAM picks one by its number. */
static void each_method_agrees_with_double_precision(void **state) {
    for (int i = 0; i < (int)COUNT_OF(programs); i++) {
        random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1)) + (uint64_t)i};
        if (device_has(&programs[i]) && setting("TEST_PROGRAM", i) == i) {
            try_program(*state, &programs[i], &random);
        }
    }
}

static void bad_arguments_are_named(void **state) {
    hone_blas *blas = NULL;
    hone_buffer *buffer = filled_buffer(*state, 16, 7);
    assert_ok(hone_blas_create(*state, NULL, &blas));
    const hone_matrix matrix = {buffer, 0, 4};
    const hone_matmul_form good_form = {HONE_ROW_MAJOR, HONE_NO_TRANSPOSE, HONE_TRANSPOSE,
                                        HONE_I8,        HONE_I8,           .type_c = HONE_F32};
    const hone_matmul_product good = {4, 4, 4, 1, 0, matrix, matrix, .c = matrix};
#define ASSERT_REFUSED(change, words)                                                              \
    do {                                                                                           \
        hone_matmul_form form = good_form;                                                         \
        hone_matmul_product both[2] = {good, good};                                                \
        (void)(change);                                                                            \
        assert_int_equal(hone_blas_matmul(blas, &form, both, 2, NULL), HONE_ERROR_ARGUMENT);       \
        assert_contains(hone_error_message(), words);                                              \
    } while (0)
    ASSERT_REFUSED(form.layout = 0, "layout is 0");
    ASSERT_REFUSED(form.type_a = HONE_F32, "type_a is 1");
    ASSERT_REFUSED(form.type_b = HONE_E4M3, "type_b is 4");
    ASSERT_REFUSED(form.type_c = HONE_I8, "type_c is 6");
    ASSERT_REFUSED(form.type_bias = HONE_I32, "type_bias is 7");
    ASSERT_REFUSED(form.activation = 5, "activation is 5");
    ASSERT_REFUSED((form.type_c = HONE_I32, both[1].alpha = 2), "takes an alpha of 1");
    ASSERT_REFUSED(both[1].n = -1, "n is negative (-1), in product 1");
    ASSERT_REFUSED(both[1].k = 1 << 17, "must be below 2^17");
    ASSERT_REFUSED(both[1].m = INT64_MAX, "at most 2^30 tiles");
    ASSERT_REFUSED(both[1].a.offset = 49, "a needs 65 bytes");
    ASSERT_REFUSED(both[1].b.leading = 3, "b.leading is 3");
    ASSERT_REFUSED(both[1].c.offset = 1, "c needs 68 bytes");
    ASSERT_REFUSED(both[1].scale_a = ((hone_place){buffer, 16}), "scale_a needs 68 bytes");
    ASSERT_REFUSED(both[1].bias = ((hone_place){buffer, 13}), "bias needs 68 bytes");
    assert_int_equal(hone_blas_matmul(blas, NULL, &good, 1, NULL), HONE_ERROR_ARGUMENT);
    assert_int_equal(hone_blas_matmul(blas, &good_form, NULL, 1, NULL), HONE_ERROR_ARGUMENT);
    assert_ok(hone_blas_matmul(blas, &good_form, NULL, 0, NULL));
    assert_int_equal(element_of(*state, buffer, 0), 7); /* not even the good product has run */
    hone_buffer_release(buffer);
    hone_blas_release(blas);
}

int main(void) {
    setenv("HONE_SHIPPED_TUNINGS", "0", 1); /* so that forced configurations have no rivals */
    assert_ok(blas_register());
    const struct CMUnitTest tests[] = {DEVICE_TEST(each_method_agrees_with_double_precision),
                                       DEVICE_TEST(bad_arguments_are_named)};
    return RUN_ON_EACH_DEVICE(tests);
}
