/* A small runtime over both back ends: queue, buffer, program, kernel, launch, event.
 *
 * Native handles travel as void pointers, so that no vendor header is needed. Handles may be
 * released in any order. No call changes which CUDA context is current for the caller. */
#ifndef HONE_RUNTIME_H
#define HONE_RUNTIME_H

#include <hone/device.h>

HONE_BEGIN

typedef struct hone_queue hone_queue;
typedef struct hone_buffer hone_buffer;
typedef struct hone_program hone_program;
typedef struct hone_kernel hone_kernel;
typedef struct hone_event hone_event;

/* An in-order queue. Queues made for one device share a context, and so buffers and kernels; on
 * CUDA it is the primary context, which the CUDA runtime uses too. */
HONE_API hone_status hone_queue_create(const hone_device *device, hone_queue **queue);

/* Works in the caller's in-order cl_command_queue and its context, and retains both. */
HONE_API hone_status hone_queue_adopt_opencl(void *command_queue, hone_queue **queue);

/* Works in the caller's CUstream or cudaStream_t, which must outlive everything made from the
 * queue. NULL is the default stream of the current context. */
HONE_API hone_status hone_queue_adopt_cuda(void *stream, hone_queue **queue);

HONE_API void hone_queue_release(hone_queue *queue);
HONE_API const hone_device *hone_queue_device(const hone_queue *queue);

/* The cl_command_queue or CUstream. */
HONE_API void *hone_queue_native(const hone_queue *queue);

/* Blocks until all work on the queue is done. */
HONE_API hone_status hone_queue_finish(hone_queue *queue);

/* Later work on the queue waits for the event. Does not block. */
HONE_API hone_status hone_queue_wait(hone_queue *queue, const hone_event *event);

/* A number that is unique to the CUDA graph capture that the stream is in, or 0 if it is in none.
 * Launches, sends, copies and fills can be captured. The graph keeps their programs, the data that
 * was sent and the buffers that Hone created, even after those are released. */
HONE_API hone_status hone_queue_capture_id(hone_queue *queue, uint64_t *id);

HONE_API hone_status hone_buffer_create(hone_queue *queue, size_t bytes, hone_buffer **buffer);

/* Wraps the first `bytes` of the caller's cl_mem (retained) or CUDA device pointer (not owned). A
 * cl_mem may be an image, which can then only be passed to a kernel. */
HONE_API hone_status hone_buffer_adopt(hone_queue *queue, void *native, size_t bytes,
                                       hone_buffer **buffer);
HONE_API void hone_buffer_release(hone_buffer *buffer);
HONE_API size_t hone_buffer_bytes(const hone_buffer *buffer);

/* The cl_mem or CUDA device pointer. */
HONE_API void *hone_buffer_native(const hone_buffer *buffer);

/* The largest power of two, up to 64, that the buffer's address is a multiple of. It is less than
 * 64 only for an adopted CUDA pointer or CL_MEM_USE_HOST_PTR buffer. */
HONE_API size_t hone_buffer_alignment(const hone_buffer *buffer);

/* Offsets are in bytes, and a range outside the buffer is refused. Write and read block until the
 * host memory is free or filled; copy and fill do not block. */
HONE_API hone_status hone_buffer_write(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                       const void *data, size_t bytes);
HONE_API hone_status hone_buffer_read(hone_queue *queue, const hone_buffer *buffer, size_t offset,
                                      void *data, size_t bytes);
HONE_API hone_status hone_buffer_copy(hone_queue *queue, hone_buffer *to, size_t to_offset,
                                      const hone_buffer *from, size_t from_offset, size_t bytes);

/* As hone_buffer_write, but it takes a copy of the data and does not wait for earlier work. */
HONE_API hone_status hone_buffer_send(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                      const void *data, size_t bytes);

/* Repeats a pattern of 1, 2 or 4 bytes, whose size must divide `offset` and `bytes`. */
HONE_API hone_status hone_buffer_fill(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                      size_t bytes, const void *pattern, size_t pattern_bytes);

/* Compiles OpenCL C or CUDA C++, or loads it from the binary cache, and keeps the named kernels,
 * which on CUDA may have C++ linkage. `options` may be NULL; double quotes keep spaces in one.
 * HONE_ERROR_NOT_FOUND if the source lacks one of them. */
HONE_API hone_status hone_program_build(hone_queue *queue, const char *source, const char *options,
                                        const char *const *kernel_names, size_t kernel_count,
                                        hone_program **program);
HONE_API void hone_program_release(hone_program *program);

/* The kernel of kernel_names[index], which lives as long as the program; NULL past the end. */
HONE_API hone_kernel *hone_program_kernel(const hone_program *program, size_t index);

/* The cl_kernel or CUfunction, for a caller who launches it alone. */
HONE_API void *hone_kernel_native(const hone_kernel *kernel);

/* Unused dimensions are 1. OpenCL's global size is groups times group_size. */
typedef struct hone_geometry {
    size_t groups[3];
    size_t group_size[3];
    size_t shared_bytes; /* CUDA's dynamic shared memory; OpenCL ignores it */
} hone_geometry;

/* A buffer {buffer}, a value {NULL, &x, sizeof x}, or local memory {NULL, NULL, bytes}. On CUDA,
 * local memory is no kernel parameter: it adds to the dynamic shared memory. */
typedef struct hone_argument {
    const hone_buffer *buffer;
    const void *value;
    size_t bytes;
} hone_argument;

/* Does not block. Values are copied before it returns. With no groups it does nothing. */
HONE_API hone_status hone_launch(hone_queue *queue, hone_kernel *kernel,
                                 const hone_geometry *geometry, const hone_argument *arguments,
                                 size_t argument_count);

/* An event that completes with all work queued so far. */
HONE_API hone_status hone_event_record(hone_queue *queue, hone_event **event);

/* Calls `work`, and gives an event that completes with all that it has queued there, through Hone
 * and on this thread. On OpenCL that is the last command's own event, whose profiling times are
 * that command's and not a marker's. If `work` fails, that is the status, and there is no event. */
HONE_API hone_status hone_event_record_work(hone_queue *queue, hone_status (*work)(void *context),
                                            void *context, hone_event **event);

/* Wraps the caller's cl_event (retained) or CUevent (not owned). */
HONE_API hone_status hone_event_adopt(hone_queue *queue, void *native, hone_event **event);
HONE_API void hone_event_release(hone_event *event);
HONE_API hone_status hone_event_wait(const hone_event *event);

/* The cl_event or CUevent. */
HONE_API void *hone_event_native(const hone_event *event);

HONE_END

#endif
