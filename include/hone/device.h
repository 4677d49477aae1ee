/* The OpenCL and CUDA devices of this machine. */
#ifndef HONE_DEVICE_H
#define HONE_DEVICE_H

#include <hone/status.h>

HONE_BEGIN

/* Lives as long as the process. Drivers are loaded when first needed. */
typedef struct hone_device hone_device;

typedef enum hone_backend {
    HONE_BACKEND_OPENCL = 0,
    HONE_BACKEND_CUDA = 1
} hone_backend;

typedef enum hone_limit {
    HONE_LIMIT_COMPUTE_UNITS = 0,
    HONE_LIMIT_GROUP_SIZE = 1, /* work-items in one work-group */
    HONE_LIMIT_GROUP_SIZE_X = 2,
    HONE_LIMIT_GROUP_SIZE_Y = 3,
    HONE_LIMIT_GROUP_SIZE_Z = 4,
    HONE_LIMIT_LOCAL_BYTES = 5,
    HONE_LIMIT_MEMORY_BYTES = 6,
    HONE_LIMIT_BUFFER_BYTES = 7, /* the largest single allocation */
    HONE_LIMIT_CACHE_BYTES = 8   /* the last-level cache */
} hone_limit;

/* 0 where there is no driver. */
HONE_API size_t hone_device_count(void);

/* NULL if index is past the end. */
HONE_API const hone_device *hone_device_at(size_t index);

/* `id` is "opencl:N" or "cuda:N"; "opencl" or "cuda" for that back end's best device; or NULL for
 * the best of all: GPUs before CPUs, then more compute units, then CUDA before OpenCL. */
HONE_API hone_status hone_device_find(const char *id, const hone_device **device);

HONE_API const char *hone_device_id(const hone_device *device);
HONE_API hone_backend hone_device_backend(const hone_device *device);

/* As the driver spells them. */
HONE_API const char *hone_device_name(const hone_device *device);
HONE_API const char *hone_device_vendor(const hone_device *device);
HONE_API const char *hone_device_driver(const hone_device *device);

/* "gpu", "cpu" or "accelerator". */
HONE_API const char *hone_device_type(const hone_device *device);

/* Such as "SM9.0" or "gfx90a"; "" if the driver does not say. */
HONE_API const char *hone_device_architecture(const hone_device *device);

/* Whether its kernels can compute in double precision. */
HONE_API bool hone_device_has_double(const hone_device *device);

/* 0 if unknown. */
HONE_API uint64_t hone_device_limit(const hone_device *device, hone_limit limit);

HONE_END

#endif
