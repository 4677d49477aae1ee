/* An OpenCL program that knows nothing of Hone. Its arguments name what it does, in order. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 256,
    THREADS = 4
};

static const char source[] =
    "#include \"app.h\"\n"
    "__kernel void scale(__global const float *x, __global float *y, float by, int n) {\n"
    "    for (int i = get_global_id(0) * PER_ITEM, k = 0; k < PER_ITEM && i < n; k++, i++)\n"
    "        y[i] = x[i] * by + BIAS;\n"
    "}\n"
    "__kernel void move(__global body *bodies, body step, __global const int *order,\n"
    "                   __global int *same, __local int *spare, __global int *none) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    spare[get_local_id(0)] = order[i];\n"
    "    bodies[i].place += step.place * (float)(spare[get_local_id(0)] + step.kind);\n"
    "    same[i + 256] = order[i] + (none ? 100 : 1);\n"
    "}\n"
    "__kernel void fill(__global int *to, __global int *seed, int count_it) {\n"
    "    for (int k = 0; k < PER_ITEM; k++)\n"
    "        if (k * 128 < seed[1]) to[k * 128 + get_global_id(0)] = k + seed[1];\n"
    "    if (count_it && get_global_id(0) == 0) seed[0]++;\n"
    "}\n"
    "__kernel void shift(__read_only image2d_t from, __write_only image2d_t to, sampler_t how) {\n"
    "    const int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    write_imagef(to, at, read_imagef(from, how, at - 1));\n"
    "}\n";

typedef struct body {
    float place;
    char kind;
} body;

typedef struct app {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} app;

static __typeof__(clEnqueueNDRangeKernel) *enqueue = clEnqueueNDRangeKernel;

static void check(cl_int error) {
    if (error != CL_SUCCESS) {
        printf("OpenCL error %d\n", error);
        exit(1);
    }
}

static app start(void) {
    app own;
    cl_platform_id platform = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &own.device, NULL));
    own.context = clCreateContext(NULL, 1, &own.device, NULL, NULL, NULL);
    own.queue = clCreateCommandQueue(own.context, own.device, 0, NULL);
    own.program = clCreateProgramWithSource(own.context, 1, (const char *[]){source}, NULL, NULL);
    check(clBuildProgram(own.program, 0, NULL, "-I headers -D PER_ITEM=2 -DBIAS=3", NULL, NULL));
    return own;
}

static cl_mem numbered(const app *own, size_t count, cl_mem_flags flags) {
    float *numbers = malloc(count * sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++) {
        numbers[i] = (float)i;
    }
    cl_mem buffer = clCreateBuffer(own->context, flags | CL_MEM_COPY_HOST_PTR,
                                   count * sizeof *numbers, numbers, NULL);
    free(numbers);
    return buffer;
}

#define SET(kernel, index, value) check(clSetKernelArg(kernel, index, sizeof(value), &(value)))

static void scale(const app *own, int n, int launches, cl_event gate) {
    cl_kernel kernel = clCreateKernel(own->program, "scale", NULL);
    cl_mem x = numbered(own, (size_t)n, CL_MEM_HOST_NO_ACCESS), y = numbered(own, (size_t)n, 0);
    const float by = 0.1F * (float)n;
    SET(kernel, 0, x);
    SET(kernel, 1, y);
    SET(kernel, 2, by);
    SET(kernel, 3, n);
    for (int i = 0; i < launches; i++) {
        cl_event done = NULL;
        check(enqueue(own->queue, kernel, 1, NULL, &(size_t){(size_t)n / 2}, &(size_t){32},
                      gate != NULL, gate ? &gate : NULL, &done));
        check(gate ? clSetUserEventStatus(gate, CL_COMPLETE) : clWaitForEvents(1, &done));
        check(clReleaseEvent(done));
    }
    float last = 0;
    check(clEnqueueReadBuffer(own->queue, y, CL_TRUE, (size_t)(n - 1) * sizeof last, sizeof last,
                              &last, 0, NULL, NULL));
    printf("%g\n", last);
    clReleaseKernel(kernel);
}

/* `order` is the first half of `same`, and the first 64 work-items are left out. */
static void move(const app *own) {
    cl_kernel kernel = clCreateKernel(own->program, "move", NULL);
    int numbers[2 * COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = i * 7 % COUNT;
    }
    cl_mem bodies = numbered(own, (size_t)2 * COUNT, 0);
    cl_mem same = clCreateBuffer(own->context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    cl_mem order = clCreateSubBuffer(same, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){0, sizeof numbers / 2}, NULL);
    const body step = {0.5F, 2};
    SET(kernel, 0, bodies);
    SET(kernel, 1, step);
    SET(kernel, 2, order);
    SET(kernel, 3, same);
    check(clSetKernelArg(kernel, 4, 32 * sizeof(int), NULL));
    check(clSetKernelArg(kernel, 5, sizeof(cl_mem), NULL));
    check(enqueue(own->queue, kernel, 1, &(size_t){64}, &(size_t){COUNT - 64}, &(size_t){32}, 0,
                  NULL, NULL));
    check(clFinish(own->queue));
}

/* The output is right before the launch, as if another kernel had run. With a seed of 0 nothing is
 * written. */
static void fill(const app *own, int seed, int count_it, size_t padding) {
    cl_kernel kernel = clCreateKernel(own->program, "fill", NULL);
    int numbers[COUNT + 1] = {0};
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = i / 128 + seed;
    }
    cl_mem to = clCreateBuffer(own->context, CL_MEM_COPY_HOST_PTR, (COUNT + padding) * sizeof(int),
                               numbers, NULL);
    cl_mem from =
        clCreateBuffer(own->context, CL_MEM_COPY_HOST_PTR, 2 * sizeof seed, (int[]){0, seed}, NULL);
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    SET(kernel, 2, count_it);
    check(enqueue(own->queue, kernel, 1, NULL, &(size_t){128}, &(size_t){32}, 0, NULL, NULL));
    check(clFinish(own->queue));
}

static void shift(const app *own) {
    unsigned char pixels[6][10][4];
    for (size_t i = 0; i < sizeof pixels; i++) {
        ((unsigned char *)pixels)[i] = (unsigned char)(i * 7);
    }
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 10, .image_height = 6};
    cl_kernel kernel = clCreateKernel(own->program, "shift", NULL);
    for (cl_uint i = 0; i < 2; i++) {
        cl_mem image =
            clCreateImage(own->context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
        SET(kernel, i, image);
    }
    cl_sampler how = clCreateSampler(own->context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    SET(kernel, 2, how);
    check(enqueue(own->queue, kernel, 2, NULL, (size_t[]){10, 6}, NULL, 0, NULL, NULL));
    check(clFinish(own->queue));
}

static void *scale_in_thread(void *own) {
    scale(own, COUNT, 25, NULL);
    return NULL;
}

/* Two threads share each of two contexts. */
static void scale_in_threads(app *own) {
    app other = start();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, scale_in_thread, i % 2 ? own : &other);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void reload_as_binary(app *own) {
    size_t bytes = 0;
    check(clGetProgramInfo(own->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    unsigned char *binary = malloc(bytes);
    check(clGetProgramInfo(own->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    own->program = clCreateProgramWithBinary(own->context, 1, &own->device, &bytes,
                                             (const unsigned char **)&binary, NULL, NULL);
    check(clBuildProgram(own->program, 0, NULL, NULL, NULL, NULL));
    free(binary);
}

int main(int count, char **words) {
    app own = start();
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        char *rest = NULL;
        const int n = (int)strtol(word, &rest, 10); /* ITEMSxLAUNCHES */
        if (n > 0) {
            scale(&own, n, (int)strtol(rest + 1, NULL, 10), NULL);
        } else if (strcmp(word, "move") == 0) {
            move(&own);
        } else if (strcmp(word, "shift") == 0) {
            shift(&own);
        } else if (strcmp(word, "refill") == 0 || strcmp(word, "counted") == 0) {
            fill(&own, COUNT, *word == 'c', 0);
        } else if (strcmp(word, "padded") == 0) {
            fill(&own, COUNT, 1, 1);
        } else if (strcmp(word, "idle") == 0) {
            fill(&own, 0, 0, 0);
        } else if (strcmp(word, "threads") == 0) {
            scale_in_threads(&own);
        } else if (strcmp(word, "gate") == 0) {
            scale(&own, COUNT, 1, clCreateUserEvent(own.context, NULL));
        } else if (strcmp(word, "binary") == 0) {
            reload_as_binary(&own);
        } else if (strcmp(word, "dlopen") == 0) {
            enqueue = (__typeof__(enqueue))dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY),
                                                 "clEnqueueNDRangeKernel");
        } else if (strcmp(word, "crash") == 0) {
            raise(SIGKILL);
        } else {
            return 7;
        }
    }
    return 0;
}
