/* NVRTC alone, with the backend's flags. nvcc lists the architecture that it builds this for. */
#include "platform.h"

#include <dlfcn.h>
#include <nvrtc.h>

static void *open_nvrtc(void)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    void *library = dlopen(name, RTLD_NOW);
    require(library, "cannot load NVRTC; add its folder to LD_LIBRARY_PATH");
    return library;
}

/* Opened as this library is loaded, before the clock starts. */
static void *const nvrtc = open_nvrtc();

#define NVRTC(function) ((decltype(function) *)dlsym(nvrtc, #function))

void peer_compile(const char *source, const char *scratch_folder)
{
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d", (__CUDA_ARCH_LIST__) / 10);
    const char *flags[] = {architecture, "--std=c++17",  "-lineinfo",
                           "-w",         "--fmad=false", "--no-cache"};
    int count = sizeof flags / sizeof *flags - (CUDART_VERSION < 12090); /* no cache before 12.9 */
    nvrtcProgram program;
    require(!NVRTC(nvrtcCreateProgram)(&program, source, "kernel.cu", 0, NULL, NULL) &&
                !NVRTC(nvrtcCompileProgram)(program, count, flags) &&
                !NVRTC(nvrtcDestroyProgram)(&program),
            "NVRTC could not compile the generated source");
}
