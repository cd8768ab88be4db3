/* shaderc, which turns generated GLSL into SPIR-V. It needs no device. */
#ifndef WEFT_BACKENDS_VULKAN_COMPILER_H
#define WEFT_BACKENDS_VULKAN_COMPILER_H

#include "runtime/backend.h"
#include "runtime/dynamic.h"

#include <shaderc/shaderc.h>

#define SHADERC_FUNCTIONS(X)                  \
    X(shaderc_compiler_initialize)            \
    X(shaderc_compiler_release)               \
    X(shaderc_compile_options_initialize)     \
    X(shaderc_compile_options_release)        \
    X(shaderc_compile_options_set_target_env) \
    X(shaderc_compile_into_spv)               \
    X(shaderc_result_get_compilation_status)  \
    X(shaderc_result_get_error_message)       \
    X(shaderc_result_get_length)              \
    X(shaderc_result_get_bytes)               \
    X(shaderc_result_release)

struct shaderc_functions {
    SHADERC_FUNCTIONS(DYNAMIC_POINTER)
};

struct glsl_compiler {
    struct shaderc_functions api;
    shaderc_compiler_t handle;
    shaderc_compile_options_t options;
};

/* `out` starts as zeros, and must be closed even if this fails. */
weft_status glsl_compiler_open(struct glsl_compiler *out);
void glsl_compiler_close(struct glsl_compiler *compiler);

/* Any threads may call these at once. */
void glsl_compiler_identify(const struct glsl_compiler *compiler, struct text *out);
/* Whether it knows Khronos's cooperative matrices, as those from late 2023 on do. */
bool glsl_compiler_has_matrices(const struct glsl_compiler *compiler);
weft_status glsl_compile(const struct glsl_compiler *compiler, const char *source,
                         struct binary *out);

#endif
