/* A program that knows only CLBlast. The real one lacks this routine, so it fails there. */
#include <clblast_c.h>
#include <stdio.h>

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    float point[] = {1, 2};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof point, point, NULL);

    const CLBlastStatusCode status = CLBlastSrot(1, buffer, 0, 1, buffer, 1, 1, 0, 1, &queue, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof point, point, 0, NULL, NULL);
    printf("status %d, and the point is (%g, %g)\n", status, point[0], point[1]);
    return status != CLBlastSuccess || point[0] != 2 || point[1] != -1;
}
