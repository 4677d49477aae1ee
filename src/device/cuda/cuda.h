/* What the CUDA back end's files share. */
#ifndef DEVICE_CUDA_CUDA_H
#define DEVICE_CUDA_CUDA_H

#include "device/backend.h"
#include "device/cuda/api.h"

/* A compiled program is this header, then for each kernel and each symbol its name as given and
 * as lowered, zero-terminated, then the cubin or PTX. */
typedef struct cuda_binary_header {
    char magic[8];
    uint64_t kernel_count, symbol_count, name_bytes, image_bytes;
} cuda_binary_header;

#define CUDA_BINARY_MAGIC "HONECU1"

hone_status cuda_list_devices(device_list *list);
hone_status cuda_program_build(hone_program *program, const program_recipe *recipe, text *log);
hone_status cuda_program_load(hone_program *program, const void *binary, size_t bytes);
void cuda_program_release(hone_program *program);
hone_status cuda_launch(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                        const hone_argument *arguments, size_t count);

hone_status cuda_image_create(hone_buffer *image);
void cuda_image_release(hone_buffer *image);
hone_status cuda_image_copy(hone_queue *queue, const hone_buffer *image, bool into_image);

#endif
