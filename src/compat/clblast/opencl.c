#include "compat/clblast/opencl.h"

#include "base/try.h"

#include <dlfcn.h>
#include <pthread.h>

clblast_opencl clblast_cl;
static bool complete;

static void load(void) {
    void *library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    complete = library != NULL;
#define FIND(name) complete = complete && (clblast_cl.name = dlsym(library, #name));
    CLBLAST_OPENCL_ENTRIES(FIND)
#undef FIND
}

clblast_status clblast_load_opencl(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return clblast_status_of(
        complete ? HONE_OK
                 : FAIL(HONE_ERROR_NO_DEVICE, "libOpenCL.so.1 is missing, or older than 1.2"));
}

clblast_status clblast_check_device(cl_device_id device, bool *has_double) {
    CLBLAST_TRY(clblast_load_opencl());
    cl_device_type type = 0;
    CLBLAST_TRY(clblast_cl.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (has_double) {
        cl_device_fp_config doubles = 0;
        clblast_cl.clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles,
                                   NULL);
        *has_double = doubles != 0;
    }
    return CLBLAST_SUCCESS;
}
