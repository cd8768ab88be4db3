#include "runtime/nvtx.h"

#include "runtime/process.h"

#include <pthread.h>

#ifdef WEFT_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxInitialize(reserved)
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop()
#endif

/* A profiler names its library in this variable, which is how NVTX finds it. */
bool nvtx_is_watched(void)
{
    return environment_text("NVTX_INJECTION64_PATH");
}

static void start(void)
{
    nvtxInitialize(NULL);
}

void nvtx_push(const char *name)
{
    /* NVTX would start itself at its first use, with no lock. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    nvtxRangePushA(name);
}

void nvtx_pop(void)
{
    nvtxRangePop();
}
