#include "answer.h"

#include "base/random.h"
#include "blas/precision.h"

#include <math.h>
#include <stdlib.h>

/* Primes, so that no matrix repeats in step with its columns or with another. */
const size_t answer_periods[3] = {131071, 131063, 131059};

element_type answer_type(hone_precision precision) {
    const size_t lanes = precision_is_complex(precision) ? 2 : 1;
    return (element_type){ELEMENT_REAL, precision_bytes(precision) / lanes, lanes};
}

double complex answer_number_at(element_type type, const void *data, size_t index) {
    return element_load(type, data, index * type.lanes) +
           I * (type.lanes == 2 ? element_load(type, data, 2 * index + 1) : 0);
}

/* In double precision: the blocks of the first two operands, and a solved column. */
typedef double complex *const widened[3];

typedef struct line {
    size_t first, step;
} line;

static double complex sum_products(widened values, size_t count, line x, line y) {
    size_t i = x.first % answer_periods[0], j = y.first % answer_periods[1];
    const size_t i_step = x.step % answer_periods[0], j_step = y.step % answer_periods[1];
    double real = 0, imaginary = 0;
    for (size_t term = 0; term < count; term++) {
        const double complex a = values[0][i], b = values[1][j];
        real += creal(a) * creal(b) - cimag(a) * cimag(b);
        imaginary += creal(a) * cimag(b) + cimag(a) * creal(b);
        i = i + i_step < answer_periods[0] ? i + i_step : i + i_step - answer_periods[0];
        j = j + j_step < answer_periods[1] ? j + j_step : j + j_step - answer_periods[1];
    }
    return real + I * imaginary;
}

/* A symmetric A's element, or that of op(A) for a triangular one. */
static double complex square_at(const blas_task *task, widened values, size_t row, size_t column) {
    const bool triangular = task_is_triangular(task);
    const size_t low = row < column ? row : column, high = row + column - low;
    if (triangular && row == column) {
        return answer_diagonal(row);
    }
    if (triangular && (row < column) != (task->upper != task->transpose_a)) {
        return 0;
    }
    const size_t m = (size_t)task->m;
    return values[0][(task->upper ? low + high * m : high + low * m) % answer_periods[0]];
}

static double complex square_product(const blas_task *task, widened values, size_t at) {
    const size_t m = (size_t)task->m;
    double complex sum = 0;
    for (size_t p = 0; p < m; p++) {
        sum += square_at(task, values, at % m, p) * values[1][(at / m * m + p) % answer_periods[1]];
    }
    return sum;
}

static void solve_column(const blas_task *task, widened values, size_t column) {
    const size_t m = (size_t)task->m;
    const bool backwards = task->upper != task->transpose_a;
    for (size_t step = 0; step < m; step++) {
        const size_t row = backwards ? m - 1 - step : step;
        double complex rest = values[1][(column * m + row) % answer_periods[1]];
        for (size_t p = backwards ? row + 1 : 0; p < (backwards ? m : row); p++) {
            rest -= square_at(task, values, row, p) * values[2][p];
        }
        values[2][row] = rest / answer_diagonal(row);
    }
}

double answer_magnitude(const contest *held, size_t index) {
    const double complex x = answer_number_at(answer_type(held->task.precision), held->blocks[0],
                                              index % answer_periods[0]);
    return index < (size_t)held->task.m ? fabs(creal(x)) + fabs(cimag(x)) : 0;
}

static double reduce(const contest *held, widened values) {
    const size_t m = (size_t)held->task.m, period = answer_periods[0];
    double squares = 0, sum = 0, most = 0;
    for (size_t i = 0; i < m && i < period; i++) {
        const size_t repeats = (m - i - 1) / period + 1;
        squares += (double)repeats * creal(values[0][i] * conj(values[0][i]));
        sum += (double)repeats * answer_magnitude(held, i);
        most = fmax(most, answer_magnitude(held, i));
    }
    return held->task.routine == TASK_NRM2   ? sqrt(squares)
           : held->task.routine == TASK_ASUM ? sum
                                             : most;
}

/* One element of op(A) times its transpose. */
static double complex row_product(const blas_task *task, widened values, size_t row,
                                  size_t column) {
    const size_t m = (size_t)task->m, n = (size_t)task->n;
    double complex sum = 0;
    for (size_t p = 0; p < n; p++) {
        sum += values[0][(task->transpose_a ? p + row * n : row + p * m) % answer_periods[0]] *
               values[0][(task->transpose_a ? p + column * n : column + p * m) % answer_periods[0]];
    }
    return sum;
}

static double complex right_output(const contest *held, widened values, size_t at) {
    const blas_task *task = &held->task;
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    const size_t row = at % m, column = at / m % n, item = at / m / n;
    switch (task->routine) {
    case TASK_AXPY:
        return values[0][at % answer_periods[0]] + values[1][at % answer_periods[1]];
    case TASK_DOT:
        return sum_products(values, m, (line){0, 1}, (line){0, 1});
    case TASK_GEMV:
        return task->transpose_a ? sum_products(values, m, (line){at * m, 1}, (line){0, 1})
                                 : sum_products(values, n, (line){at, m}, (line){0, 1});
    case TASK_NRM2:
    case TASK_ASUM:
    case TASK_AMAX:
        return reduce(held, values);
    case TASK_SYMV:
    case TASK_TRMV:
    case TASK_SYMM:
    case TASK_TRMM:
        return square_product(task, values, at);
    case TASK_TRSV:
    case TASK_TRSM:
        return values[2][row];
    case TASK_SYRK:
        return (task->upper ? row <= at / m : row >= at / m)
                   ? row_product(task, values, row, at / m)
                   : values[1][at % answer_periods[1]];
    case TASK_GER:
        return sum_products(values, 1, (line){row, 0}, (line){column, 0}) +
               answer_number_at(answer_type(task->precision), held->blocks[2],
                                at % answer_periods[2]);
    case TASK_COPY:
        return values[0][at % answer_periods[0]];
    case TASK_TRANSPOSE:
        return values[0][(at / n + at % n * m) % answer_periods[0]];
    default:
        return sum_products(values, k,
                            task->transpose_a ? (line){(item * m + row) * k, 1}
                                              : (line){item * m * k + row, m},
                            task->transpose_b ? (line){item * k * n + column, n}
                                              : (line){(item * n + column) * k, 1});
    }
}

static void draw_operands(contest *held, widened values, random_state *random) {
    const element_type type = answer_type(held->task.precision);
    for (size_t operand = 0; operand < 3; operand++) {
        const double scale =
            operand == 0 && task_is_triangular(&held->task) ? 1.0 / held->task.m : 1;
        for (size_t i = 0; i < answer_periods[operand] * type.lanes; i++) {
            element_store_real(type, held->blocks[operand], i,
                               scale * (2 * random_unit(random) - 1));
        }
        for (size_t i = 0; operand < 2 && i < answer_periods[operand]; i++) {
            values[operand][i] = answer_number_at(type, held->blocks[operand], i);
        }
    }
}

/* A solve is slow on the host, so its samples come from a few columns. */
void answer_draw_samples(contest *held, size_t count) {
    random_state random = {2};
    const blas_task *task = &held->task;
    const bool solves = task->routine == TASK_TRSV || task->routine == TASK_TRSM;
    const size_t outputs = held->elements[held->operand_count - 1], m = (size_t)task->m;
    held->sample_count = task_reduces(task) ? 1 : count;
    for (size_t i = 0; i < held->sample_count; i++) {
        size_t at = i == 0 ? 0 : i == 1 ? outputs - 1 : random_below(&random, outputs);
        if (solves && i > 2) {
            at = held->sampled[2] / m * m + at % m;
        } else if (solves) {
            solve_column(task, held->values, at / m);
        }
        held->sampled[i] = at;
        held->right[i] = right_output(held, held->values, at);
    }
}

hone_status answer_draw(contest *held) {
    const size_t solved = task_is_triangular(&held->task) ? (size_t)held->task.m : 0;
    double complex *room = calloc(answer_periods[0] + answer_periods[1] + solved, sizeof *room);
    if (!room) {
        return FAIL_MEMORY();
    }
    held->values[0] = room;
    held->values[1] = room + answer_periods[0];
    held->values[2] = held->values[1] + answer_periods[1];
    draw_operands(held, held->values, &(random_state){1});
    answer_draw_samples(held, CONTEST_SAMPLES);
    return HONE_OK;
}
