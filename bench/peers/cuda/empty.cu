/* The driver's own launch, which costs less than the runtime's. */
#include "platform.h"

#include <cuda.h>
#include <dlfcn.h>

__global__ void empty(const float *x)
{
}

void peer_run(const struct peer_arg *args)
{
    static decltype(cuLaunchKernel) *launch;
    static cudaFunction_t function;
    if (!launch) {
        check(cudaGetFuncBySymbol(&function, (const void *)empty));
        launch = (decltype(launch))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
        require(launch, "the driver has no cuLaunchKernel");
    }
    void *parameters[] = {(void *)&args[0].data};
    require(launch(function, 1, 1, 1, 1, 1, 1, 0, stream, parameters, NULL) == CUDA_SUCCESS,
            "cuLaunchKernel failed");
}
