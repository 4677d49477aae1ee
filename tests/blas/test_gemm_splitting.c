/* The errors of single precision from BF16 parts, against plain FP32's. Only Hopper has it. */
#include "blas/products.h"

#include "blas/handle.h"
#include "blas/split_model.h"

#include <stdlib.h>

#define GEMM "hone/blas/gemm.json"
#define SPLIT "METHOD=SPLIT,TILE_K=32,WARPS_M=1,"

/* Both divide k alike, as that too changes the error. */
#define SLICING ",SLICE=768,SAVING=8192"
#define PLAIN "METHOD=TILED" SLICING

enum {
    LEAST_K = 192
};

static const hone_precision singles[] = {HONE_SINGLE, HONE_COMPLEX_SINGLE};

static bool is_hopper(void) {
    return strcmp(hone_device_architecture(tested_device), "SM9.0") == 0;
}

static void need_hopper(void) {
    if (!is_hopper()) {
        skip();
    }
}

/* Tiles are in reals, of which a complex number has two. */
static forced_blas force_split(hone_queue *queue, hone_precision precision, shape size, int rows,
                               int warps, const char *more) {
    const int reals = precision_is_complex(precision) ? 2 : 1;
    char params[256];
    snprintf(params, sizeof params, SPLIT "TILE_M=%d,TILE_N=%d,WARPS_N=%d,LANES_M=%d,%s",
             rows / reals, 16 * warps / reals, warps, rows > 32 ? 16 : 8, more);
    return force_config(queue, GEMM, precision, size, params, NULL);
}

static void every_tile_is_right_on_awkward_shapes(void **state) {
    need_hopper();
    static const int tiles[][2] = {{128, 8}, {64, 8}, {128, 4}, {64, 4}, {32, 4}};
    random_state random = {(uint64_t)setting("TEST_SEED", 1)};
    for (size_t at = 0; at < 2 * COUNT_OF(tiles); at++) {
        product job = {.precision = singles[at % 2], .layout = HONE_COLUMN_MAJOR};
        const int ops = precision_is_complex(job.precision) ? 3 : 2;
        const int op_a = (int)random_below(&random, (uint64_t)ops);
        const int op_b = (int)random_below(&random, (uint64_t)ops);
        job.op_a = (hone_transpose)(HONE_NO_TRANSPOSE + op_a);
        job.op_b = (hone_transpose)(HONE_NO_TRANSPOSE + op_b);
        job.tidy = at % 3 > 0;
        const shape size = {7, {512, 512, 512, 1, op_a + 1, op_b + 1, job.tidy ? 3 : 1}};
        forced_blas forced = force_split(*state, job.precision, size, tiles[at / 2][0],
                                         tiles[at / 2][1], at % 4 < 2 ? "STAGES=3" : "STAGES=2");
        for (int round = 0; round < 6; round++) {
            job.m = 1 + (int)random_below(&random, round % 2 ? 40 : 400);
            job.n = 1 + (int)random_below(&random, round % 3 ? 300 : 20);
            job.k = LEAST_K + (int)random_below(&random, round % 2 ? 3000 : 70);
            job.kind = (batching)(round / 2);
            job.count = job.kind == SINGLE ? 1 : 3;
            job.alpha = random_scalar(job.precision, &random);
            job.beta = round % 3 ? random_scalar(job.precision, &random) : 0;
            check_product(*state, &forced, &job, &random);
            assert_true(forced_was_used(&forced));
        }
        release_forced(&forced);
    }
}

/* C = A^T B, for lines of k elements. The odd sides leave tiles partly outside C. */
typedef struct factors {
    hone_precision precision;
    size_t side, k, reals;
    float *a, *b;
} factors;

/* Real number `p` of a line. */
typedef struct place {
    random_state *random;
    bool of_a;
    size_t line, p;
} place;

typedef double (*draw_function)(place at);

static factors draw_factors(hone_precision precision, size_t k, draw_function draw) {
    random_state random = {k};
    factors made = {precision, k > 20000 ? 5 : 45, k, precision_is_complex(precision) ? 2 : 1, 0,
                    0};
    const size_t line = k * made.reals, count = made.side * line;
    made.a = calloc(2 * count, sizeof *made.a);
    assert_non_null(made.a);
    made.b = made.a + count;
    for (size_t i = 0; i < 2 * count; i++) {
        made.a[i] = (float)draw((place){&random, i < count, i % count / line, i % line});
    }
    return made;
}

static size_t result_reals(const factors *in) {
    return in->side * in->side * in->reals;
}

static float *multiply(hone_queue *queue, hone_blas *blas, const factors *in) {
    const size_t bytes = in->side * in->k * in->reals * sizeof(float);
    const size_t c_bytes = result_reals(in) * sizeof(float);
    const int64_t side = (int64_t)in->side, k = (int64_t)in->k;
    hone_buffer *a = NULL, *b = NULL, *c = NULL;
    float *result = malloc(c_bytes);
    assert_non_null(result);
    assert_ok(hone_buffer_create(queue, bytes, &a));
    assert_ok(hone_buffer_create(queue, bytes, &b));
    assert_ok(hone_buffer_create(queue, c_bytes, &c));
    assert_ok(hone_buffer_write(queue, a, 0, in->a, bytes));
    assert_ok(hone_buffer_write(queue, b, 0, in->b, bytes));
    assert_ok(hone_blas_gemm(blas, in->precision, HONE_COLUMN_MAJOR, HONE_TRANSPOSE,
                             HONE_NO_TRANSPOSE, side, side, k, scalar_of(1), (hone_matrix){a, 0, k},
                             (hone_matrix){b, 0, k}, scalar_of(0), (hone_matrix){c, 0, side},
                             NULL));
    assert_ok(hone_buffer_read(queue, c, 0, result, c_bytes));
    hone_buffer_release(a);
    hone_buffer_release(b);
    hone_buffer_release(c);
    return result;
}

/* Real number `at` of C in double precision, and the sum of its terms' magnitudes. */
static double exact_real(const factors *in, size_t at, double *scale) {
    const size_t line = in->k * in->reals, element = at / in->reals, is_imaginary = at % in->reals;
    const float *a = in->a + element % in->side * line, *b = in->b + element / in->side * line;
    double sum = 0;
    *scale = 0;
    for (size_t p = 0; p < line; p++) {
        const double term = (double)a[p] * b[p ^ is_imaginary];
        sum += !is_imaginary && p % in->reals ? -term : term;
        *scale += fabs(term);
    }
    return sum;
}

typedef struct pair {
    forced_blas split, plain;
} pair;

static pair force_pair(hone_queue *queue, hone_precision precision) {
    const shape size = {7, {45, 45, 512, 1, 2, 1, 3}};
    return (pair){force_split(queue, precision, size, 128, 8, "STAGES=3" SLICING),
                  force_config(queue, GEMM, precision, size, PLAIN, NULL)};
}

static void release_pair(pair *both) {
    release_forced(&both->split);
    release_forced(&both->plain);
}

static double normal(place at) {
    return sqrt(-2 * log(1 - random_unit(at.random))) * cos(2 * M_PI * random_unit(at.random));
}

static double positive(place at) {
    return random_unit(at.random);
}

static double graded(place at) {
    return normal(at) * exp2(60 * random_unit(at.random) - 30);
}

static double graded_positive(place at) {
    return exp2(40 * random_unit(at.random) - 20);
}

static double cancelling(place at) {
    return (at.of_a && at.p % 2 ? -1 : 1) * (1 + 1e-4 * random_unit(at.random));
}

/* The products are subnormal. */
static double tiny(place at) {
    return normal(at) * 0x1p-66;
}

/* A's lower parts would underflow, and some of B's high ones round to infinity. */
static double tiny_by_huge(place at) {
    return (2 * random_unit(at.random) - 1) * (at.of_a ? 0x1p-124 : 0x1.fffffp127);
}

static double least_safe(place at) {
    return (1 + random_unit(at.random)) * (random_below(at.random, 2) ? 0x1p-60 : -0x1p-60);
}

/* A million terms of the full size would add up to more than single precision holds. */
static double huge(place at) {
    return (2 * random_unit(at.random) - 1) * (at.p < 1 << 16 ? 0x1.fp58 : 0x1.fp57);
}

/* Each element's error, in units of 2^-24 of the sum of its terms' magnitudes. */
typedef struct errors {
    double squares, worst, shrinkage;
} errors;

static void add_error(errors *all, double got, double right, double scale) {
    const double error = fabs(got - right) / scale * 0x1p24;
    assert_true(isfinite(error));
    all->squares += error * error;
    all->worst = fmax(all->worst, error);
    all->shrinkage += fabs(got) < fabs(right) ? error : -error;
}

static void compare_errors(hone_queue *queue, const pair *both, const char *name,
                           const factors *in) {
    float *split = multiply(queue, both->split.blas, in);
    float *plain = multiply(queue, both->plain.blas, in);
    assert_int_equal(forced_was_used(&both->split), in->k >= LEAST_K);
    errors of_split = {0}, of_plain = {0};
    for (size_t at = 0; at < result_reals(in); at++) {
        double scale = 0;
        const double right = exact_real(in, at, &scale);
        add_error(&of_split, split[at], right, scale);
        add_error(&of_plain, plain[at], right, scale);
    }
    const double count = (double)result_reals(in),
                 ratio = sqrt(of_split.squares / of_plain.squares);
    print_message("%d, %s, k = %zu: RMS %.3g against %.3g, worst %.3g against %.3g\n",
                  in->precision, name, in->k, sqrt(of_split.squares / count),
                  sqrt(of_plain.squares / count), of_split.worst, of_plain.worst);

    /* The factors allow for chance. The last check shows that splitting ran. */
    assert_true(sqrt(of_split.squares) <= (count > 100 ? 1.15 : 1.6) * sqrt(of_plain.squares));
    assert_true(of_split.worst <= 1.6 * of_plain.worst);
    assert_true(strcmp(name, "normal") != 0 || in->k < LEAST_K || in->k > 20000 || ratio < 0.6);
    free(split);
    free(plain);
}

static void errors_are_no_larger_than_plain_arithmetics(void **state) {
    need_hopper();
    static const struct {
        const char *name;
        draw_function draw;
    } inputs[] = {{"normal", normal},
                  {"positive", positive},
                  {"graded", graded},
                  {"graded positive", graded_positive},
                  {"cancelling", cancelling},
                  {"tiny", tiny},
                  {"tiny by huge", tiny_by_huge},
                  {"least safe", least_safe},
                  {"huge", huge}};
    static const size_t depths[] = {1, LEAST_K - 4, LEAST_K, 1000, 4096, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        pair both = force_pair(*state, singles[i]);
        for (size_t at = 0; at < COUNT_OF(inputs) * COUNT_OF(depths); at++) {
            const size_t input = at / COUNT_OF(depths), k = depths[at % COUNT_OF(depths)];
            const int most =
                input < 3 - 2 * i ? 1 << 20 : 4096; /* the longest take a second each */
            if (k <= (size_t)setting("TEST_DEPTH", most)) {
                const factors in = draw_factors(singles[i], k, inputs[input].draw);
                compare_errors(*state, &both, inputs[input].name, &in);
                free(in.a);
            }
        }
        release_pair(&both);
    }
}

static double one_term(place at) {
    return at.of_a && at.line * 4 != at.p ? 0 : normal(at);
}

static double cancelling_closely(place at) {
    return (at.of_a && at.p % 2 ? -1 : 1) * (1 + 1e-6 * random_unit(at.random));
}

static double cancelling_runs(place at) {
    return (at.of_a && at.p / 16 % 2 ? -1 : 1) * (1 + random_unit(at.random));
}

typedef struct modelled_input {
    const char *name;
    draw_function draw;
    hone_precision precision;
    double most; /* of the worst error */
} modelled_input;

/* Of the real parts, or of a complex product's imaginary ones. `got` is the kernel's, or NULL. */
static void model_errors(const modelled_input *input, const factors *in, const float *got) {
    const size_t line = in->k * in->reals, part = in->reals - 1, count = in->side * in->side;
    errors of_split = {0}, of_plain = {0};
    for (size_t element = 0; element < count; element++) {
        const float *a = in->a + element % in->side * line, *b = in->b + element / in->side * line;
        const size_t at = element * in->reals + part;
        const float split = model_split(a, b, in->k, in->reals, part);
        assert_true(!got || got[at] == split);
        double scale = 0;
        const double right = exact_real(in, at, &scale);
        add_error(&of_split, split, right, scale);
        add_error(&of_plain, model_plain(a, b, in->k, in->reals, part), right, scale);
    }
    print_message("%s: RMS %.2g against %.2g, worst %.2g against %.2g, mean towards 0 %.2g "
                  "against %.2g\n",
                  input->name, sqrt(of_split.squares / (double)count),
                  sqrt(of_plain.squares / (double)count), of_split.worst, of_plain.worst,
                  of_split.shrinkage / (double)count, of_plain.shrinkage / (double)count);
    assert_true(of_split.worst <= input->most);
    assert_true(sqrt(of_split.squares) <= 1.05 * sqrt(of_plain.squares));
    assert_true(of_split.worst <= 1.3 * of_plain.worst);
}

/* Where plain sums are all but exact, truncation would show. Hopper's kernel must give the model's
 * very numbers; on other devices only the model runs. */
static void truncation_adds_no_error(void **state) {
    static const modelled_input inputs[] = {
        {"normal", normal, HONE_SINGLE, 1},
        {"one term", one_term, HONE_SINGLE, 2},
        {"cancelling closely", cancelling_closely, HONE_SINGLE, 0.02},
        {"cancelling runs", cancelling_runs, HONE_SINGLE, 1},
        {"cancelling imaginary parts", cancelling, HONE_COMPLEX_SINGLE, 1}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const factors in = draw_factors(inputs[i].precision, LEAST_K, inputs[i].draw);
        float *got = NULL;
        if (is_hopper()) {
            pair both = force_pair(*state, in.precision);
            got = multiply(*state, both.split.blas, &in);
            release_pair(&both);
        }
        model_errors(&inputs[i], &in, got);
        free(got);
        free(in.a);
    }
}

static double small_integers(place at) {
    return (double)random_below(at.random, at.of_a ? 1201 : 21) - (at.of_a ? 600 : 10);
}

static double identity_by_graded(place at) {
    return at.of_a ? at.line * 4 == at.p : graded(at);
}

static double graded_by_identity(place at) {
    at.of_a = !at.of_a;
    return identity_by_graded(at);
}

/* Some lines have an infinity or a NaN, in an early step of k or a late one, and some a zero. */
static double few_nonfinite(place at) {
    static const double special[] = {INFINITY, -INFINITY, NAN, 0};
    return at.line < 16 && at.p == at.line / 4 * 73 ? special[at.line % 4] : small_integers(at);
}

static void exact_results_stay_exact(void **state) {
    need_hopper();
    static const draw_function draws[] = {small_integers, few_nonfinite, identity_by_graded,
                                          graded_by_identity};
    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        pair both = force_pair(*state, singles[i]);
        for (size_t input = 0; input < COUNT_OF(draws); input++) {
            const factors in = draw_factors(singles[i], 220, draws[input]);
            float *split = multiply(*state, both.split.blas, &in);
            assert_true(forced_was_used(&both.split));
            for (size_t at = 0; at < result_reals(&in); at++) {
                double scale = 0;
                const float right = (float)exact_real(&in, at, &scale);
                assert_true(split[at] == right || (isnan(split[at]) && isnan(right)));
            }
            free(split);
            free(in.a);
        }
        release_pair(&both);
    }
}

/* The call between leaves NaNs in shared memory, where tiles are partly outside the matrix. */
static void results_repeat_bit_for_bit(void **state) {
    need_hopper();
    pair both = force_pair(*state, HONE_SINGLE);
    factors in = draw_factors(HONE_SINGLE, 9000, normal);
    float *first = multiply(*state, both.split.blas, &in);
    random_state random = {1};
    const product spoiler = {
        HONE_SINGLE, HONE_COLUMN_MAJOR, HONE_TRANSPOSE, HONE_NO_TRANSPOSE, 1536, 1536, LEAST_K,
        1,           .tidy = true,      .alpha = 1};
    operands nans = make_operands(*state, &spoiler, &random);
    fill_operand(&nans.a, NAN);
    fill_operand(&nans.b, NAN);
    for (int run = 0; run < 3; run++) {
        assert_ok(call_hone(both.split.blas, &spoiler, &nans));
        float *again = multiply(*state, both.split.blas, &in);
        assert_memory_equal(first, again, result_reals(&in) * sizeof *first);
        free(again);
    }
    release_operand(&nans.a);
    release_operand(&nans.b);
    release_operand(&nans.c);
    free(first);
    free(in.a);
    release_pair(&both);
}

static void one_setting_gives_plain_arithmetic(void **state) {
    need_hopper();
    pair both = force_pair(*state, HONE_SINGLE);
    factors in = draw_factors(HONE_SINGLE, 512, normal);
    for (int plain = 0; plain < 3; plain++) {
        assert_ok(hone_blas_set_plain_fp32(both.split.blas, plain % 2));
        free(multiply(*state, both.split.blas, &in));
        assert_int_equal(forced_was_used(&both.split), plain % 2 == 0);
    }
    free(in.a);
    release_pair(&both);
}

static void the_variable_is_read_and_a_misspelling_refused(void **state) {
    static const char *const values[] = {"plain", "split", ""};
    hone_blas *blas = NULL;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        setenv("HONE_BLAS_FP32", values[i], 1);
        assert_ok(hone_blas_create(*state, NULL, &blas));
        assert_int_equal(blas->plain_fp32, i == 0);
        hone_blas_release(blas);
    }
    setenv("HONE_BLAS_FP32", "plane", 1);
    assert_fails(hone_blas_create(*state, NULL, &blas), HONE_ERROR_ARGUMENT,
                 "HONE_BLAS_FP32 is \"plane\"");
    unsetenv("HONE_BLAS_FP32");
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_tile_is_right_on_awkward_shapes),
        DEVICE_TEST(errors_are_no_larger_than_plain_arithmetics),
        DEVICE_TEST(truncation_adds_no_error),
        DEVICE_TEST(exact_results_stay_exact),
        DEVICE_TEST(results_repeat_bit_for_bit),
        DEVICE_TEST(one_setting_gives_plain_arithmetic),
        DEVICE_TEST(the_variable_is_read_and_a_misspelling_refused),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
