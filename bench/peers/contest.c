#include "contest.h"

#include "base/random.h"
#include "blas/precision.h"
#include "problem/element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Primes, so that no matrix repeats in step with its columns or with another. */
static const size_t periods[3] = {131071, 131063, 131059};

static element_type type_of(hone_precision precision) {
    const size_t lanes = precision_is_complex(precision) ? 2 : 1;
    return (element_type){ELEMENT_REAL, precision_bytes(precision) / lanes, lanes};
}

static double complex number_at(element_type type, const void *data, size_t index) {
    return element_load(type, data, index * type.lanes) +
           I * (type.lanes == 2 ? element_load(type, data, 2 * index + 1) : 0);
}

static void count_elements(contest *held) {
    const blas_task *task = &held->task;
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    const size_t batch = (size_t)task->batch;
    const bool turns = task->transpose_a;
    const size_t counts[][3] = {[TASK_AXPY] = {m, m},
                                [TASK_DOT] = {m, m, 1},
                                [TASK_GEMV] = {m * n, turns ? m : n, turns ? n : m},
                                [TASK_GER] = {m, n, m * n},
                                [TASK_COPY] = {m * n, m * n},
                                [TASK_TRANSPOSE] = {m * n, m * n},
                                [TASK_GEMM] = {m * k * batch, k * n * batch, m * n * batch}};
    memcpy(held->elements, counts[task->routine], sizeof held->elements);
    held->operand_count = held->elements[2] ? 3 : 2;
}

/* The blocks of the first two operands, in double precision. */
typedef double complex *const widened[2];

typedef struct line {
    size_t first, step;
} line;

static double complex sum_products(widened values, size_t count, line x, line y) {
    size_t i = x.first % periods[0], j = y.first % periods[1];
    const size_t i_step = x.step % periods[0], j_step = y.step % periods[1];
    double real = 0, imaginary = 0;
    for (size_t term = 0; term < count; term++) {
        const double complex a = values[0][i], b = values[1][j];
        real += creal(a) * creal(b) - cimag(a) * cimag(b);
        imaginary += creal(a) * cimag(b) + cimag(a) * creal(b);
        i = i + i_step < periods[0] ? i + i_step : i + i_step - periods[0];
        j = j + j_step < periods[1] ? j + j_step : j + j_step - periods[1];
    }
    return real + I * imaginary;
}

static double complex right_output(const contest *held, widened values, size_t at) {
    const blas_task *task = &held->task;
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    const size_t row = at % m, column = at / m % n, item = at / m / n;
    switch (task->routine) {
    case TASK_AXPY:
        return values[0][at % periods[0]] + values[1][at % periods[1]];
    case TASK_DOT:
        return sum_products(values, m, (line){0, 1}, (line){0, 1});
    case TASK_GEMV:
        return task->transpose_a ? sum_products(values, m, (line){at * m, 1}, (line){0, 1})
                                 : sum_products(values, n, (line){at, m}, (line){0, 1});
    case TASK_GER:
        return sum_products(values, 1, (line){row, 0}, (line){column, 0}) +
               number_at(type_of(task->precision), held->blocks[2], at % periods[2]);
    case TASK_COPY:
        return values[0][at % periods[0]];
    case TASK_TRANSPOSE:
        return values[0][(at / n + at % n * m) % periods[0]];
    default:
        return sum_products(values, k,
                            task->transpose_a ? (line){(item * m + row) * k, 1}
                                              : (line){item * m * k + row, m},
                            task->transpose_b ? (line){item * k * n + column, n}
                                              : (line){(item * n + column) * k, 1});
    }
}

static size_t sample_count(const contest *held) {
    return held->elements[held->operand_count - 1] == 1 ? 1 : CONTEST_SAMPLES;
}

static void draw(contest *held, widened values) {
    const element_type type = type_of(held->task.precision);
    random_state random = {1};
    for (size_t operand = 0; operand < 3; operand++) {
        for (size_t i = 0; i < periods[operand] * type.lanes; i++) {
            element_store_real(type, held->blocks[operand], i, 2 * random_unit(&random) - 1);
        }
        for (size_t i = 0; operand < 2 && i < periods[operand]; i++) {
            values[operand][i] = number_at(type, held->blocks[operand], i);
        }
    }
    const size_t outputs = held->elements[held->operand_count - 1];
    for (size_t i = 0; i < sample_count(held); i++) {
        held->sampled[i] = i == 0 ? 0 : i == 1 ? outputs - 1 : random_below(&random, outputs);
        held->right[i] = right_output(held, values, held->sampled[i]);
    }
}

hone_status contest_create(const blas_task *task, contest *created) {
    *created = (contest){.task = *task};
    count_elements(created);
    widened values = {calloc(periods[0], sizeof **values), calloc(periods[1], sizeof **values)};
    bool complete = values[0] && values[1];
    for (size_t operand = 0; operand < 3; operand++) {
        created->blocks[operand] = calloc(periods[operand], precision_bytes(task->precision));
        complete = complete && created->blocks[operand];
    }
    if (complete) {
        draw(created, values);
    } else {
        contest_free(created);
    }
    free(values[0]);
    free(values[1]);
    return complete ? HONE_OK : FAIL_MEMORY();
}

void contest_free(contest *freed) {
    for (size_t operand = 0; operand < 3; operand++) {
        free(freed->blocks[operand]);
        freed->blocks[operand] = NULL;
    }
}

double contest_work(const contest *held) {
    const blas_task *task = &held->task;
    if (task->routine == TASK_GEMM) {
        return (precision_is_complex(task->precision) ? 8.0 : 2.0) * task->m * task->n * task->k *
               task->batch;
    }
    const bool updates = task->routine == TASK_AXPY || task->routine == TASK_GER;
    const size_t moved = held->elements[0] + held->elements[1] + held->elements[2] +
                         (updates ? held->elements[held->operand_count - 1] : 0);
    return (double)(moved * precision_bytes(task->precision));
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static hone_status fill_operand(contender *self, size_t operand) {
    const size_t element_bytes = precision_bytes(self->held->task.precision);
    const size_t bytes = self->held->elements[operand] * element_bytes;
    const size_t block_bytes = least(periods[operand] * element_bytes, bytes);
    hone_queue *queue = self->player->queue;
    if (!queue) {
        char *memory = self->operands.natives[operand] = aligned_alloc(64, (bytes + 63) / 64 * 64);
        for (size_t done = 0; memory && done < bytes; done += block_bytes) {
            memcpy(memory + done, self->held->blocks[operand], least(block_bytes, bytes - done));
        }
        return memory ? HONE_OK : FAIL_MEMORY();
    }
    TRY(hone_buffer_create(queue, bytes, &self->operands.buffers[operand]));
    hone_buffer *buffer = self->operands.buffers[operand];
    self->operands.natives[operand] = hone_buffer_native(buffer);
    TRY(hone_buffer_write(queue, buffer, 0, self->held->blocks[operand], block_bytes));
    for (size_t done = block_bytes; done < bytes; done *= 2) {
        TRY(hone_buffer_copy(queue, buffer, done, buffer, 0, least(done, bytes - done)));
    }
    return HONE_OK;
}

/* Single precision's is far above its error, and below that of tensor cores' shortened inputs. */
static double tolerance_of(const blas_task *task) {
    const double base = task->precision == HONE_HALF           ? 3e-3
                        : precision_is_double(task->precision) ? 1e-12
                                                               : 5e-5;
    return task->routine == TASK_DOT ? 10 * base : base; /* one sum, which may largely cancel */
}

static hone_status check_output(contender *self) {
    const contest *held = self->held;
    const size_t output = held->operand_count - 1;
    const size_t bytes = precision_bytes(held->task.precision);
    double squared_error = 0, squared_norm = 0;
    for (size_t i = 0; i < sample_count(held); i++) {
        double stored[2];
        const size_t offset = held->sampled[i] * bytes;
        if (self->player->queue) {
            TRY(hone_buffer_read(self->player->queue, self->operands.buffers[output], offset,
                                 stored, bytes));
        } else {
            memcpy(stored, (char *)self->operands.natives[output] + offset, bytes);
        }
        const double complex got = number_at(type_of(held->task.precision), stored, 0);
        squared_error += pow(cabs(got - held->right[i]), 2);
        squared_norm += pow(cabs(held->right[i]), 2);
    }
    self->error = sqrt(squared_error / squared_norm);
    return self->error < tolerance_of(&held->task)
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "the result is wrong, by a relative %g", self->error);
}

hone_status contender_enter(const contest *held, peer *player, contender *entered) {
    *entered = (contender){.player = player, .held = held};
    TRY(player->library->prepare ? player->library->prepare(player, &held->task) : HONE_OK);
    for (size_t operand = 0; operand < 3 && held->elements[operand] > 0; operand++) {
        TRY(fill_operand(entered, operand));
    }
    TRY(contender_work(entered, 1));
    return check_output(entered);
}

void contender_leave(contender *left) {
    for (size_t operand = 0; left->player && operand < 3; operand++) {
        hone_buffer_release(left->operands.buffers[operand]);
        free(left->player->queue ? NULL : left->operands.natives[operand]);
    }
    *left = (contender){0};
}

hone_status contender_work(void *entered, size_t calls) {
    const contender *self = entered;
    for (size_t i = 0; i < calls; i++) {
        TRY(self->player->library->call(self->player, &self->held->task, &self->operands));
    }
    return self->player->queue ? hone_queue_finish(self->player->queue) : HONE_OK;
}
