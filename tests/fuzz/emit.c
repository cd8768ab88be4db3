/* A kernel that is accepted goes through the passes and the printer for one backend. If
 * WEFT_FUZZ_SOURCES names a folder, it does for all, and the sources are kept there. */
#include "module.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct launch {
    int count;
    weft_arg args[WEFT_MAX_ARGS];
    weft_type types[WEFT_MAX_ARGS];
    weft_shape shapes[WEFT_MAX_ARGS];
    weft_extent extents[WEFT_MAX_ARGS * WEFT_MAX_RANK + 1];
};

static uint64_t input_hash;

/* Constants are written in capitals. */
static bool is_extent_name(const char *text)
{
    return text && islower((unsigned char)*text) &&
           !text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")];
}

static void add_extent(struct launch *launch, const char *name)
{
    static const int64_t sizes[] = {1, 7, 64, 1000, 1024, 4096};
    weft_extent *extent = launch->extents;
    while (extent->name && strcmp(extent->name, name) != 0)
        extent++;
    *extent = (weft_extent){name, sizes[input_hash % (sizeof sizes / sizeof *sizes)]};
}

static weft_arg stand_in(const struct launch *launch, const weft_param *param, int i)
{
    static const char zeros[1 << 16];
    weft_type type = launch->types[i];
    if (param->is_buffer)
        return (weft_arg){WEFT_ARG_ARRAY, .type = type, .as.shape = &launch->shapes[i]};
    size_t bytes = weft_type_size(type);
    for (int axis = 0; axis < launch->shapes[i].rank; axis++)
        bytes *= (size_t)launch->shapes[i].extents[axis];
    if (launch->shapes[i].rank || weft_type_member(type, 0))
        return (weft_arg){WEFT_ARG_STRUCT, .as.data = zeros, .bytes = bytes};
    return (weft_arg){WEFT_ARG_SIGNED, true, type, .as.i64 = 1};
}

static bool make_launch(weft_kernel *kernel, struct launch *launch)
{
    const weft_param *param;
    for (; (param = weft_kernel_param(kernel, launch->count)); launch->count++)
        for (int axis = 0; axis < param->rank; axis++)
            if (is_extent_name(param->extents[axis]))
                add_extent(launch, param->extents[axis]);
    if (weft_kernel_resolve(kernel, launch->args, launch->count, launch->extents, launch->types,
                            launch->shapes))
        return false;
    for (int i = 0; i < launch->count; i++)
        launch->args[i] = stand_in(launch, weft_kernel_param(kernel, i), i);
    return true;
}

static void keep_part(const char *folder, const char *backend, const char *text, size_t length)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "-%016" PRIx64 ".%s", folder, input_hash,
             XXH3_64bits(text, length), backend);
    write_file(path, text, length);
}

/* Each of a kernel's dispatches is a source of its own. */
static void keep(const char *folder, const char *backend, const char *text)
{
    for (const char *next; (next = strstr(text, "\n// Launch ")); text = next + 1)
        keep_part(folder, backend, text, (size_t)(next + 1 - text));
    if (*text) /* an @einsum function may have nothing to launch */
        keep_part(folder, backend, text, strlen(text));
}

static void emit(weft_kernel *kernel)
{
    static const char *const backends[] = {"cpu", "cuda", "opencl", "vulkan"};
    const char *folder = getenv("WEFT_FUZZ_SOURCES");
    struct launch launch = {0};
    if (!make_launch(kernel, &launch)) {
        require_clear_refusal();
        return;
    }
    size_t count = sizeof backends / sizeof *backends;
    for (size_t i = 0; i < count; i++) {
        if (!folder && i != input_hash / 64 % count)
            continue;
        char *text = weft_emit(kernel, backends[i], NULL, launch.args, launch.count);
        if (!text)
            require_clear_refusal();
        else if (folder)
            keep(folder, backends[i], text);
        free(text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_hash = XXH3_64bits(data, size);
    each_kernel(data, size, emit);
    return 0;
}
