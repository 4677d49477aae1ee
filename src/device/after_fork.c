/* The operations of a back end whose driver was loaded before a fork. */
#include "device/backend.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REFUSE(name, ...)                                                                          \
    static hone_status name(__VA_ARGS__) {                                                         \
        return FAIL(HONE_ERROR_DEVICE, INHERITED_DRIVER);                                          \
    }

REFUSE(no_finish, hone_queue *queue)
REFUSE(no_queue_wait, hone_queue *queue, const hone_event *event)
REFUSE(no_elapsed, hone_queue *queue, double *milliseconds)
REFUSE(no_event, hone_queue *queue, void *adopted, hone_event *event)
REFUSE(no_event_wait, const hone_event *event)
REFUSE(no_buffer, hone_buffer *buffer, void *adopted)
REFUSE(no_write, hone_queue *queue, hone_buffer *to, size_t offset, const void *data, size_t bytes)
REFUSE(no_read, hone_queue *queue, const hone_buffer *from, size_t offset, void *data, size_t bytes)
REFUSE(no_copy, hone_queue *queue, hone_buffer *to, size_t to_offset, const hone_buffer *from,
       size_t from_offset, size_t bytes)
REFUSE(no_fill, hone_queue *queue, hone_buffer *buffer, size_t offset, size_t bytes,
       const void *pattern, size_t pattern_bytes)
REFUSE(no_image, hone_buffer *image)
REFUSE(no_image_copy, hone_queue *queue, const hone_buffer *image, bool into_image)
REFUSE(no_build, hone_program *program, const program_recipe *recipe, text *log)
REFUSE(no_launch, hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
       const hone_argument *arguments, size_t count)

static void leave_queue(hone_queue *queue) {
}
static void leave_event(hone_event *event) {
}
static void leave_buffer(hone_buffer *buffer) {
}
static void leave_program(hone_program *program) {
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

/* No context or queue is made with it, since context.c refuses first. */
const backend inherited_backend = {
    .queue_release = leave_queue,
    .queue_finish = no_finish,
    .queue_wait = no_queue_wait,
    .queue_elapsed = no_elapsed,
    .event_create = no_event,
    .event_release = leave_event,
    .event_wait = no_event_wait,
    .buffer_create = no_buffer,
    .buffer_release = leave_buffer,
    .buffer_write = no_write,
    .buffer_send = no_write,
    .buffer_read = no_read,
    .buffer_copy = no_copy,
    .buffer_fill = no_fill,
    .image_create = no_image,
    .image_copy = no_image_copy,
    .program_build = no_build,
    .program_release = leave_program,
    .launch = no_launch,
};
