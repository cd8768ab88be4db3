#include "backends/cuda/program.h"

#include "runtime/process.h"

#include <stdlib.h>

weft_status cuda_identify_build(struct backend_device *device, const struct plan *plan,
                                struct text *out)
{
    nvrtc_identify(&device->nvrtc, plan->fastmath, out);
    return WEFT_OK;
}

weft_status cuda_build(struct backend_device *device, const struct plan *plan, const char *source,
                       struct binary *out)
{
    return nvrtc_build(&device->nvrtc, plan->fastmath, source, out);
}

static CUresult load_function(const struct driver *driver, const void *image, const char *name,
                              struct backend_program *program)
{
    CUresult result = driver->cuModuleLoadData(&program->module, image);
    if (result)
        return result;
    result = driver->cuModuleGetFunction(&program->function, program->module, name);
    if (result)
        driver->cuModuleUnload(program->module);
    return result;
}

/* A function may have more than 48 KiB of shared memory only if it has asked for that. */
static weft_status prepare_groups(const struct driver *driver, const struct plan *plan,
                                  CUfunction function)
{
    int most_items = 0;
    bool entered = driver_enter(driver);
    CUresult result =
        driver->cuFuncGetAttribute(&most_items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (!result && plan->local_block_bytes)
        result =
            driver->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       (int)plan->local_block_bytes);
    if (driver_finish(driver, entered, result, "load a kernel"))
        return error_status();
    return plan_check_group(plan, most_items);
}

void cuda_unload(struct backend_device *device, struct backend_program *program)
{
    bool entered = driver_enter(&device->driver);
    device->driver.cuModuleUnload(program->module);
    driver_leave(&device->driver, entered);
    free(program);
}

weft_status cuda_load(struct backend_device *device, const struct plan *plan,
                      const struct ir_kernel *kernel, const struct binary *binary,
                      struct backend_program **out)
{
    (void)kernel;
    struct backend_program *program = host_allocate(sizeof *program);
    if (!program)
        return WEFT_ERROR_MEMORY;
    const struct driver *driver = &device->driver;
    bool entered = driver_enter(driver);
    CUresult result = load_function(driver, binary->bytes, plan->entry, program);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && pool_trim(device->pool))
        result = load_function(driver, binary->bytes, plan->entry, program);
    if (driver_finish(driver, entered, result, "load a kernel")) {
        free(program);
        return error_status();
    }
    weft_status status = prepare_groups(driver, plan, program->function);
    if (status)
        cuda_unload(device, program);
    else
        *out = program;
    return status;
}
