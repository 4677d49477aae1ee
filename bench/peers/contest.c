#include "contest.h"

#include "answer.h"
#include "blas/precision.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

hone_status contest_create(const blas_task *task, contest *created) {
    *created = (contest){.task = *task};
    task_count_elements(task, created->elements);
    created->operand_count = created->elements[2] ? 3 : 2;
    bool complete = true;
    for (size_t operand = 0; operand < 3; operand++) {
        created->blocks[operand] =
            calloc(answer_periods[operand], precision_bytes(task->precision));
        complete = complete && created->blocks[operand];
    }
    const hone_status status = complete ? answer_draw(created) : FAIL_MEMORY();
    if (status != HONE_OK) {
        contest_free(created);
    }
    return status;
}

void contest_free(contest *freed) {
    for (size_t operand = 0; operand < 3; operand++) {
        free(freed->blocks[operand]);
        freed->blocks[operand] = NULL;
    }
    free(freed->values[0]);
    freed->values[0] = NULL;
}

void contest_share(const contest *whole, const blas_task *task, size_t sample_count,
                   contest *part) {
    *part = *whole;
    part->task = *task;
    task_count_elements(task, part->elements);
    answer_draw_samples(part, sample_count);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static hone_status fill_operand(contender *self, size_t operand) {
    const size_t element_bytes = precision_bytes(self->held->task.precision);
    const size_t bytes = self->held->elements[operand] * element_bytes;
    const size_t block_bytes = least(answer_periods[operand] * element_bytes, bytes);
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

static hone_status set_diagonal(contender *self) {
    const size_t bytes = precision_bytes(self->held->task.precision);
    const size_t order = (size_t)self->held->task.m;
    double entry[2] = {0};
    for (size_t i = 0; i < order; i++) {
        const size_t offset = i * (order + 1) * bytes;
        element_store_real(answer_type(self->held->task.precision), entry, 0, answer_diagonal(i));
        if (self->player->queue) {
            TRY(hone_buffer_write(self->player->queue, self->operands.buffers[0], offset, entry,
                                  bytes));
        } else {
            memcpy((char *)self->operands.natives[0] + offset, entry, bytes);
        }
    }
    return HONE_OK;
}

/* Single precision's is far above its error, and below that of tensor cores' shortened inputs. */
static double tolerance_of(const blas_task *task) {
    const double base = task->precision == HONE_HALF           ? 3e-3
                        : precision_is_double(task->precision) ? 1e-12
                                                               : 5e-5;
    return task->routine == TASK_AMAX  ? 1e-15
           : task->routine == TASK_DOT ? 10 * base /* one sum, which may largely cancel */
                                       : base;
}

/* Of equal maxima a peer may find any, so amax is judged by the element that it names. */
static double complex result_in(const contender *self, const void *stored) {
    const blas_task *task = &self->held->task;
    if (task->routine == TASK_AMAX) {
        uint32_t index = 0;
        memcpy(&index, stored, sizeof index);
        return answer_magnitude(self->held, index - self->player->library->first_index);
    }
    const double complex got = answer_number_at(answer_type(task->precision), stored, 0);
    return task->routine == TASK_NRM2 || task->routine == TASK_ASUM ? creal(got) : got;
}

static hone_status check_output(contender *self) {
    const contest *held = self->held;
    const size_t output = held->operand_count - 1;
    const size_t bytes =
        held->task.routine == TASK_AMAX ? sizeof(uint32_t) : precision_bytes(held->task.precision);
    double squared_error = 0, squared_norm = 0;
    for (size_t i = 0; i < held->sample_count; i++) {
        double stored[2];
        const size_t offset = held->sampled[i] * bytes;
        if (self->player->queue) {
            TRY(hone_buffer_read(self->player->queue, self->operands.buffers[output], offset,
                                 stored, bytes));
        } else {
            memcpy(stored, (char *)self->operands.natives[output] + offset, bytes);
        }
        const double complex got = result_in(self, stored);
        squared_error += pow(cabs(got - held->right[i]), 2);
        squared_norm += pow(cabs(held->right[i]), 2);
    }
    self->error = sqrt(squared_error / squared_norm);
    return self->error < tolerance_of(&held->task)
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "the result is wrong, by a relative %g", self->error);
}

hone_status contender_fill(const contest *held, peer *player, contender *filled) {
    *filled = (contender){.player = player, .held = held};
    TRY(player->library->prepare ? player->library->prepare(player, &held->task) : HONE_OK);
    for (size_t operand = 0; operand < 3 && held->elements[operand] > 0; operand++) {
        TRY(fill_operand(filled, operand));
    }
    return task_is_triangular(&held->task) ? set_diagonal(filled) : HONE_OK;
}

hone_status contender_enter(const contest *held, peer *player, contender *entered) {
    TRY(contender_fill(held, player, entered));
    TRY(contender_work(entered, 1));
    return check_output(entered);
}

hone_status contender_enter_shared(const contest *part, contender *filled) {
    peer *player = filled->player;
    filled->held = part;
    TRY(player->library->prepare ? player->library->prepare(player, &part->task) : HONE_OK);

    /* NaNs, so that an earlier result cannot pass for this one. */
    const size_t bytes = part->elements[2] * precision_bytes(part->task.precision);
    if (player->queue) {
        TRY(hone_buffer_fill(player->queue, filled->operands.buffers[2], 0, bytes,
                             &(uint16_t){UINT16_MAX}, sizeof(uint16_t)));
    } else {
        memset(filled->operands.natives[2], UINT8_MAX, bytes);
    }
    TRY(contender_work(filled, 1));
    return check_output(filled);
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
