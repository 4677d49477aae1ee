#include "compat/clblast/handles.h"

#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static clblast_handle *latest; /* the most recently used first */

static void destroy(clblast_handle *handle) {
    hone_buffer_release(handle->index);
    hone_blas_release(handle->blas);
    hone_queue_release(handle->queue);
    clblast_cl.clReleaseCommandQueue(handle->callers);
    pthread_mutex_destroy(&handle->turn);
    free(handle);
}

static void release(clblast_handle *handle) {
    if (--handle->owners == 0) {
        destroy(handle);
    }
}

/* Releasing may block in the driver, so the list must not be locked. */
static void release_chain(clblast_handle *chain) {
    while (chain) {
        clblast_handle *next = chain->next;
        release(chain);
        chain = next;
    }
}

static bool is_in_order(const clblast_handle *handle) {
    return hone_queue_native(handle->queue) == handle->callers;
}

static cl_int ask(cl_command_queue queue, cl_command_queue_info what, size_t bytes, void *answer) {
    return clblast_cl.clGetCommandQueueInfo(queue, what, bytes, answer, NULL);
}

static clblast_status adopt_queue(clblast_handle *handle) {
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    CLBLAST_TRY(ask(handle->callers, CL_QUEUE_CONTEXT, sizeof context, &context));
    CLBLAST_TRY(ask(handle->callers, CL_QUEUE_DEVICE, sizeof device, &device));
    CLBLAST_TRY(ask(handle->callers, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    CLBLAST_TRY(clblast_check_device(device, &handle->has_double));
    if (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        return clblast_status_of(hone_queue_adopt_opencl(handle->callers, &handle->queue));
    }
    cl_int error = CL_SUCCESS;
    cl_command_queue own = clblast_cl.clCreateCommandQueue(
        context, device, properties & CL_QUEUE_PROFILING_ENABLE, &error);
    CLBLAST_TRY(error);
    const hone_status status = hone_queue_adopt_opencl(own, &handle->queue);
    clblast_cl.clReleaseCommandQueue(own);
    return clblast_status_of(status);
}

static clblast_status furnish(clblast_handle *handle) {
    CLBLAST_TRY(adopt_queue(handle));
    CLBLAST_TRY(clblast_status_of(hone_blas_create(handle->queue, NULL, &handle->blas)));
    return clblast_status_of(hone_buffer_create(handle->queue, sizeof(int64_t), &handle->index));
}

static clblast_status create(cl_command_queue queue, clblast_handle **handle) {
    clblast_handle *made = malloc(sizeof *made);
    if (!made) {
        return CLBLAST_OUT_OF_HOST_MEMORY;
    }
    if (clblast_cl.clRetainCommandQueue(queue) != CL_SUCCESS) {
        free(made);
        return CLBLAST_INVALID_QUEUE;
    }
    *made = (clblast_handle){.callers = queue, .turn = PTHREAD_MUTEX_INITIALIZER, .owners = 1};
    const clblast_status status = furnish(made);
    if (status != CLBLAST_SUCCESS) {
        destroy(made);
        return status;
    }
    *handle = made;
    return CLBLAST_SUCCESS;
}

/* OpenCL does not announce the end of a queue, but it tells the count of references. A wrong count
 * costs a new handle or some memory, and never a wrong result. */
static bool is_abandoned(const clblast_handle *handle) {
    const cl_uint ours = is_in_order(handle) ? 2 : 1;
    cl_uint references = 0;
    ask(handle->callers, CL_QUEUE_REFERENCE_COUNT, sizeof references, &references);
    return references <= ours;
}

/* Makes room for one more, and returns the chain of those that have left the list. */
static clblast_handle *unlink_surplus(void) {
    clblast_handle *surplus = NULL;
    size_t kept = 0;
    for (clblast_handle **link = &latest; *link;) {
        clblast_handle *one = *link;
        if (kept + 1 < CLBLAST_MOST_HANDLES && !is_abandoned(one)) {
            kept++;
            link = &one->next;
        } else {
            *link = one->next;
            one->next = surplus;
            surplus = one;
        }
    }
    return surplus;
}

static clblast_handle *unlink_handle_of(cl_command_queue queue) {
    for (clblast_handle **link = &latest; *link; link = &(*link)->next) {
        clblast_handle *one = *link;
        if (one->callers == queue) {
            *link = one->next;
            return one;
        }
    }
    return NULL;
}

clblast_status clblast_enter(cl_command_queue queue, clblast_handle **handle) {
    CLBLAST_TRY(clblast_load_opencl());
    clblast_status status = CLBLAST_SUCCESS;
    clblast_handle *surplus = NULL;
    pthread_mutex_lock(&list_lock);
    clblast_handle *found = unlink_handle_of(queue);
    if (!found) {
        surplus = unlink_surplus();
        status = create(queue, &found);
    }
    if (found) {
        found->owners++;
        found->next = latest;
        latest = found;
    }
    pthread_mutex_unlock(&list_lock);
    release_chain(surplus);
    if (found) {
        pthread_mutex_lock(&found->turn);
    }
    *handle = found;
    return status;
}

void clblast_leave(clblast_handle *handle) {
    pthread_mutex_unlock(&handle->turn);
    release(handle);
}

void clblast_forget_handles(void) {
    pthread_mutex_lock(&list_lock);
    clblast_handle *all = latest;
    latest = NULL;
    pthread_mutex_unlock(&list_lock);
    release_chain(all);
}

/* Later work on `waiting` starts after all that `awaited` holds now. */
static clblast_status follow(cl_command_queue awaited, cl_command_queue waiting) {
    cl_event marker = NULL;
    CLBLAST_TRY(clblast_cl.clEnqueueMarkerWithWaitList(awaited, 0, NULL, &marker));
    cl_int error = clblast_cl.clFlush(awaited);
    if (error == CL_SUCCESS) {
        error = clblast_cl.clEnqueueBarrierWithWaitList(waiting, 1, &marker, NULL);
    }
    clblast_cl.clReleaseEvent(marker);
    return (clblast_status)error;
}

clblast_status clblast_begin_work(const clblast_handle *handle) {
    return is_in_order(handle) ? CLBLAST_SUCCESS
                               : follow(handle->callers, hone_queue_native(handle->queue));
}

clblast_status clblast_end_work(const clblast_handle *handle) {
    return is_in_order(handle) ? CLBLAST_SUCCESS
                               : follow(hone_queue_native(handle->queue), handle->callers);
}
