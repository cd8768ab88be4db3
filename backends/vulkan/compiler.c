/* Finds shaderc and compiles with it. Its optimizer is left off: every driver has its own, and one
 * more would only add time and a chance to change the arithmetic. */
#include "backends/vulkan/compiler.h"

#include "runtime/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHADERC_SYMBOL(name) DYNAMIC_SYMBOL(struct shaderc_functions, name)
static const struct dynamic_symbol symbols[] = {SHADERC_FUNCTIONS(SHADERC_SYMBOL)};

#define COPY_FILE "libweft-shaderc.so"

static const char *file_holding(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? library.dli_fname : "";
}

static const char *beside_weft(const char *name, char path[PATH_MAX])
{
    const char *weft = file_holding(symbols);
    const char *slash = strrchr(weft, '/');
    (void)snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - weft) : 0, weft, name);
    return path;
}

/* Where the system's shaderc cannot be loaded, the build makes a copy; see meson.build. */
static bool open_copy(struct shaderc_functions *out)
{
    static const struct dynamic_symbol table = {"weft_shaderc_functions", 0};
    static const struct dynamic_library library = {COPY_FILE, "", &table, 1};
    char installed[PATH_MAX];
    char built[PATH_MAX];
    const char *files[] = {beside_weft(COPY_FILE, installed),
                           beside_weft("backends/vulkan/" COPY_FILE, built), COPY_FILE, NULL};
    const struct shaderc_functions *functions;
    if (dynamic_open(&library, files, (void *)&functions))
        return false;
    *out = *functions;
    return true;
}

static weft_status open_library(struct shaderc_functions *out)
{
    static const struct dynamic_library library = {
        "shaderc, the GLSL compiler",
        "install it (on Debian or Ubuntu: apt install libshaderc1; Debian 12's is broken, so there "
        "keep " COPY_FILE ", from Weft's build, beside libweft.so)",
        symbols, COUNT_OF(symbols)};
    static const char *const files[] = {"libshaderc.so.1", "libshaderc_shared.so.1",
                                        "libshaderc_shared.so", NULL};
    struct saved_error before;
    error_save(&before);
    if (!open_copy(out) && dynamic_open(&library, files, out))
        return error_status();
    error_restore(&before);
    return WEFT_OK;
}

weft_status glsl_compiler_open(struct glsl_compiler *out)
{
    if (open_library(&out->api))
        return error_status();
    out->handle = out->api.shaderc_compiler_initialize();
    out->options = out->api.shaderc_compile_options_initialize();
    if (!out->handle || !out->options)
        return error_set(WEFT_ERROR_MEMORY, "shaderc could not start: out of host memory");
    out->api.shaderc_compile_options_set_target_env(out->options, shaderc_target_env_vulkan,
                                                    shaderc_env_version_vulkan_1_2);
    return WEFT_OK;
}

void glsl_compiler_close(struct glsl_compiler *compiler)
{
    if (compiler->options)
        compiler->api.shaderc_compile_options_release(compiler->options);
    if (compiler->handle)
        compiler->api.shaderc_compiler_release(compiler->handle);
}

void glsl_compiler_identify(const struct glsl_compiler *compiler, struct text *out)
{
    dynamic_identify(out, file_holding((void *)compiler->api.shaderc_compile_into_spv));
}

static weft_status take_binary(const struct glsl_compiler *compiler,
                               shaderc_compilation_result_t result, struct binary *out)
{
    if (compiler->api.shaderc_result_get_compilation_status(result))
        return error_set(WEFT_ERROR_SYSTEM, "shaderc could not compile the generated code:\n%s",
                         compiler->api.shaderc_result_get_error_message(result));
    out->size = compiler->api.shaderc_result_get_length(result);
    out->bytes = host_allocate(out->size);
    if (!out->bytes)
        return WEFT_ERROR_MEMORY;
    memcpy(out->bytes, compiler->api.shaderc_result_get_bytes(result), out->size);
    return WEFT_OK;
}

weft_status glsl_compile(const struct glsl_compiler *compiler, const char *source,
                         struct binary *out)
{
    shaderc_compilation_result_t result = compiler->api.shaderc_compile_into_spv(
        compiler->handle, source, strlen(source), shaderc_compute_shader, "kernel.comp", "main",
        compiler->options);
    if (!result)
        return error_set(WEFT_ERROR_MEMORY, "shaderc ran out of host memory");
    weft_status status = take_binary(compiler, result, out);
    compiler->api.shaderc_result_release(result);
    return status;
}

bool glsl_compiler_has_matrices(const struct glsl_compiler *compiler)
{
    struct saved_error before;
    struct binary spirv = {0};
    error_save(&before);
    bool has_them = !glsl_compile(
        compiler, "#version 460\n#extension GL_KHR_cooperative_matrix : require\nvoid main() {}\n",
        &spirv);
    free(spirv.bytes);
    error_restore(&before);
    return has_them;
}
