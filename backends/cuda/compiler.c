/* Finds NVRTC and compiles with it. A driver loads no code from a later major version of CUDA than
 * its own, and CUDA 13 dropped the oldest devices, so the version is chosen for the device. */
#include "backends/cuda/compiler.h"

#include "runtime/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_MAJOR = 12,
    NEWEST_MAJOR = 13,
    OLDEST_ARCHITECTURE_OF_NEWEST = 75,
    MAX_ARCHITECTURES = 256,
    MAX_FLAGS = 8
};

#define NVRTC_SYMBOL(name) DYNAMIC_SYMBOL(struct nvrtc, name)
static const struct dynamic_symbol symbols[] = {NVRTC_FUNCTIONS(NVRTC_SYMBOL)};

struct search {
    int newest_major;
    struct nvrtc *nvrtc;
};

static void open_library(struct arena *arena, void *context)
{
    const struct search *search = context;
    VEC(const char *) files = {0};
    for (int major = search->newest_major; major >= OLDEST_MAJOR; major--) {
        const char *name = arena_format(arena, "libnvrtc.so.%d", major);
        const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                               arena_format(arena, "/usr/local/cuda-%d", major), "/opt/cuda"};
        VEC_PUSH(arena, &files, name);
        for (int i = 0; i < COUNT_OF(roots); i++) {
            if (!roots[i] || !*roots[i])
                continue;
            VEC_PUSH(arena, &files, arena_format(arena, "%s/lib64/%s", roots[i], name));
            VEC_PUSH(arena, &files, arena_format(arena, "%s/lib/%s", roots[i], name));
        }
    }
    VEC_PUSH(arena, &files, NULL);
    const char *advice = arena_format(
        arena,
        "install the CUDA %d toolkit, or only its NVRTC (NVIDIA's package cuda-nvrtc-%d-0 or a "
        "later one), and set CUDA_HOME if it is not in /usr/local/cuda",
        search->newest_major, search->newest_major);
    struct dynamic_library library = {"NVRTC, the CUDA compiler", advice, symbols,
                                      COUNT_OF(symbols)};
    if (dynamic_open(&library, files.items, search->nvrtc))
        arena_leave(arena);
}

/* NVRTC opens this library by name, which fails where the system does not search its folder. */
static void open_builtins(const struct nvrtc *nvrtc)
{
    const char *slash = strrchr(nvrtc->path, '/');
    if (!slash)
        return;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc->path),
                   nvrtc->path, nvrtc->major, nvrtc->minor);
    dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

/* The newest that NVRTC knows and the device can run, or 0. */
static int nearest_architecture(const struct nvrtc *nvrtc, int device)
{
    int known[MAX_ARCHITECTURES];
    int count = 0;
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) || count > MAX_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(known))
        return 0;
    int nearest = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= device && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

weft_status nvrtc_open(int driver_major, int architecture, struct nvrtc *out)
{
    bool takes_newest =
        driver_major >= NEWEST_MAJOR && architecture >= OLDEST_ARCHITECTURE_OF_NEWEST;
    struct search search = {takes_newest ? NEWEST_MAJOR : OLDEST_MAJOR, out};
    struct arena arena = {0};
    weft_status status = arena_try(&arena, open_library, &search);
    arena_free(&arena);
    if (status)
        return status;
    Dl_info library;
    out->path = dladdr((void *)out->nvrtcVersion, &library) ? library.dli_fname : "NVRTC";
    out->nvrtcVersion(&out->major, &out->minor);
    open_builtins(out);

    int nearest = nearest_architecture(out, architecture);
    if (!nearest)
        return error_set(WEFT_ERROR_SYSTEM,
                         "NVRTC %d.%d cannot compile for compute capability %d.%d; install a CUDA "
                         "toolkit that can",
                         out->major, out->minor, architecture / 10, architecture % 10);
    out->architecture = nearest;
    out->makes_ptx = nearest != architecture;
    (void)snprintf(out->architecture_flag, sizeof out->architecture_flag,
                   "--gpu-architecture=%s_%d%s", out->makes_ptx ? "compute" : "sm", nearest,
                   architecture == HOPPER && !out->makes_ptx ? "a" : "");
    return WEFT_OK;
}

static int list_flags(const struct nvrtc *nvrtc, bool fastmath, const char *flags[MAX_FLAGS])
{
    int count = 0;
    flags[count++] = nvrtc->architecture_flag;
    flags[count++] = "--std=c++17";
    flags[count++] = "--generate-line-info";
    flags[count++] = "--disable-warnings";
    /* Since 12.9 NVRTC has a disk cache, which would only repeat Weft's. */
    if (nvrtc->major > 12 || nvrtc->minor >= 9)
        flags[count++] = "--no-cache";
    if (fastmath)
        flags[count++] = "--use_fast_math";
    /* These two take back part of --use_fast_math. */
    flags[count++] = "--ftz=false";
    flags[count++] = "--fmad=false";
    return count;
}

void nvrtc_identify(const struct nvrtc *nvrtc, bool fastmath, struct text *out)
{
    text_format(out, "NVRTC %d.%d\n", nvrtc->major, nvrtc->minor);
    dynamic_identify(out, nvrtc->path);
    const char *flags[MAX_FLAGS];
    int count = list_flags(nvrtc, fastmath, flags);
    for (int i = 0; i < count; i++)
        text_format(out, "%s\n", flags[i]);
}

static weft_status fail(const struct nvrtc *nvrtc, nvrtcProgram program, nvrtcResult result)
{
    size_t size = 0;
    char *log =
        program && !nvrtc->nvrtcGetProgramLogSize(program, &size) ? calloc(size + 1, 1) : NULL;
    if (log)
        nvrtc->nvrtcGetProgramLog(program, log);
    weft_status status = error_set(
        result == NVRTC_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_SYSTEM,
        "NVRTC %d.%d could not compile the generated code (%s)%s%s", nvrtc->major, nvrtc->minor,
        nvrtc->nvrtcGetErrorString(result), log && *log ? ":\n" : "", log ? log : "");
    free(log);
    return status;
}

/* The size of PTX counts its terminator, which the driver needs. */
static weft_status take_binary(const struct nvrtc *nvrtc, nvrtcProgram program, struct binary *out)
{
    size_t size = 0;
    nvrtcResult result =
        (nvrtc->makes_ptx ? nvrtc->nvrtcGetPTXSize : nvrtc->nvrtcGetCUBINSize)(program, &size);
    if (result)
        return fail(nvrtc, program, result);
    char *bytes = host_allocate(size);
    if (!bytes)
        return WEFT_ERROR_MEMORY;
    result = (nvrtc->makes_ptx ? nvrtc->nvrtcGetPTX : nvrtc->nvrtcGetCUBIN)(program, bytes);
    if (result)
        free(bytes);
    else
        *out = (struct binary){bytes, size};
    return result ? fail(nvrtc, program, result) : WEFT_OK;
}

weft_status nvrtc_build(const struct nvrtc *nvrtc, bool fastmath, const char *source,
                        struct binary *out)
{
    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc->nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result)
        return fail(nvrtc, NULL, result);
    const char *flags[MAX_FLAGS];
    int count = list_flags(nvrtc, fastmath, flags);
    result = nvrtc->nvrtcCompileProgram(program, count, flags);
    weft_status status = result ? fail(nvrtc, program, result) : take_binary(nvrtc, program, out);
    nvrtc->nvrtcDestroyProgram(&program);
    return status;
}
