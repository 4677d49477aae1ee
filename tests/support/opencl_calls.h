/* For OpenCL functions that Hone does not load itself. */
#ifndef SUPPORT_OPENCL_CALLS_H
#define SUPPORT_OPENCL_CALLS_H

#include "device/opencl/opencl.h"

#include <dlfcn.h>

#define OPENCL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

#endif
