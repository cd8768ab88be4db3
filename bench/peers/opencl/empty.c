/* A launch as a hand-written program makes it. */
#include "platform.h"

void peer_run(const struct peer_arg *args)
{
    static cl_kernel kernel;
    if (!kernel) {
        cl_int result;
        cl_program program = build_program("kernel void empty(global const float *x) {}", "");
        kernel = clCreateKernel(program, "empty", &result);
        check(result);
    }
    const size_t one = 1;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &args[0].data));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
}
