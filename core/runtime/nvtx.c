#include "runtime/nvtx.h"

#include "runtime/process.h"

#ifdef WEFT_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop()
#endif

/* A profiler names its library in this variable, which is how NVTX finds it. */
bool nvtx_is_watched(void)
{
    return environment_text("NVTX_INJECTION64_PATH");
}

void nvtx_push(const char *name)
{
    nvtxRangePushA(name);
}

void nvtx_pop(void)
{
    nvtxRangePop();
}
