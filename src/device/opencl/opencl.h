/* What the OpenCL back end's files share. */
#ifndef DEVICE_OPENCL_OPENCL_H
#define DEVICE_OPENCL_OPENCL_H

#include "device/backend.h"
#include "device/opencl/api.h"

hone_status opencl_list_devices(device_list *list);
hone_status opencl_program_build(hone_program *program, const program_recipe *recipe, text *log);
void opencl_program_release(hone_program *program);

/* Makes kernel `name` of the built program, and learns its parameters and resources. */
hone_status opencl_kernel_create(cl_program program, const char *name, const char *log,
                                 hone_kernel *kernel);
hone_status opencl_launch(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                          const hone_argument *arguments, size_t count);

hone_status opencl_image_create(hone_buffer *image);
hone_status opencl_image_copy(hone_queue *queue, const hone_buffer *image, bool into_image);
hone_status opencl_image_duplicate(hone_queue *queue, const hone_buffer *to,
                                   const hone_buffer *from, const size_t size[3]);
hone_status opencl_sampler_create(device_sampler *sampler, const sampler_spec *spec);
void opencl_sampler_release(device_sampler *sampler);

static inline void opencl_replace_event(void **slot, cl_event event) {
    if (*slot) {
        cl.ReleaseEvent(*slot);
    }
    *slot = event;
}

/* Takes over a command's event, which may be NULL, for hone_event_record_work. */
static inline void opencl_keep_event(const hone_queue *queue, cl_event event) {
    hone_event *kept = queue_work_event(queue);
    if (kept && event) {
        opencl_replace_event(&kept->native, event);
    } else if (event) {
        cl.ReleaseEvent(event);
    }
}

#endif
