/* Peers of the CPU backend's grouped kernels run on PoCL. Each is a kernel in a .cl file, and a .c
 * file that launches it. */
#ifndef WEFT_BENCH_PEERS_POCL_PLATFORM_H
#define WEFT_BENCH_PEERS_POCL_PLATFORM_H

#include "../huge_pages.h"
#include "../opencl/queue.h"

#include <string.h>

/* The kernel takes the arrays, and then the extents. As in OpenCL, axis 0 is the fast one. */
struct launch {
    const char *name;
    const struct peer_arg *arrays;
    int array_count;
    int extents[3];
    int extent_count;
    size_t groups[2], group_size[2];
};

static size_t blocks(int items, int block_items)
{
    return (size_t)((items + block_items - 1) / block_items);
}

static bool is_cpu_of(cl_device_id device, const char *wanted_platform)
{
    cl_device_type type;
    cl_platform_id platform;
    char name[256];
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    return (type & CL_DEVICE_TYPE_CPU) && strcmp(name, wanted_platform) == 0;
}

void peer_open(const char *device_name)
{
    (void)device_name;
    const char *threads = getenv("OMP_NUM_THREADS");
    if (threads)
        setenv("POCL_MAX_PTHREAD_COUNT", threads, true);
    open_queue(is_cpu_of, "Portable Computing Language");
}

void *peer_upload(const void *data, size_t bytes)
{
    void *copy = allocate_array(bytes);
    if (data)
        memcpy(copy, data, bytes);
    else
        memset(copy, 0, bytes);
    cl_int result;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, copy, &result);
    check(result);
    return buffer;
}

void peer_free(void *array)
{
    void *copy;
    check(clGetMemObjectInfo(array, CL_MEM_HOST_PTR, sizeof copy, &copy, NULL));
    check(clReleaseMemObject(array));
    free_array(copy);
}

void peer_download(void *to, const void *from, size_t bytes)
{
    check(clEnqueueReadBuffer(queue, (cl_mem)from, CL_TRUE, 0, bytes, to, 0, NULL, NULL));
}

static cl_kernel load_kernel(const char *name)
{
    char path[256];
    snprintf(path, sizeof path, "bench/peers/pocl/%s.cl", name);
    FILE *file = fopen(path, "r");
    char *source = NULL;
    size_t room = 0;
    if (!file || getdelim(&source, &room, '\0', file) < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    cl_int result;
    cl_kernel kernel = clCreateKernel(build_program(source, ""), name, &result);
    check(result);
    free(source);
    return kernel;
}

static void launch(const struct launch *what)
{
    static cl_kernel kernel;
    if (!kernel)
        kernel = load_kernel(what->name);
    cl_uint index = 0;
    for (int i = 0; i < what->array_count; i++)
        check(clSetKernelArg(kernel, index++, sizeof(cl_mem), &what->arrays[i].data));
    for (int i = 0; i < what->extent_count; i++)
        check(clSetKernelArg(kernel, index++, sizeof(int), &what->extents[i]));
    const size_t *group = what->group_size;
    const size_t range[2] = {what->groups[0] * group[0], what->groups[1] * group[1]};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, group, 0, NULL, NULL));
}

#endif
