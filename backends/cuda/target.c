/* How CUDA's code is written. It uses CUDA's own <math.h>, and PTX for global atomics, since
 * the C functions for them take no memory order. */
#include "backends/cuda/target.h"

#include "emit/c_family.h"
#include "emit/ptx.h"
#include "ir/interface.h"
#include "runtime/process.h"

#include <string.h>

enum {
    WORDS_32 = SCALAR_SET(I32) | SCALAR_SET(U32),
    WORDS_64 = SCALAR_SET(I64) | SCALAR_SET(U64),
    WORDS = WORDS_32 | WORDS_64,
    MAX_STATIC_SHARED_BYTES = 48 << 10,
};

#define MATH_1(name)                         \
    {                                        \
        name, SCALARS_FLOAT, name "$(f)($0)" \
    }
#define MATH_2(name)                             \
    {                                            \
        name, SCALARS_FLOAT, name "$(f)($0, $1)" \
    }
#define LOCAL_ATOMIC(name, function, type)                                             \
    {                                                                                  \
        "local_atomic_" name, WORDS, "($T)atomic" function "(($(" type ") *)($0), $1)" \
    }

static const struct spelling spellings[] = {
    /* Parts of names. */
    {"f", SCALAR_SET(F32), "f"},
    {"f", SCALAR_SET(F64), ""},
    {"ll", WORDS_32, ""},
    {"ll", WORDS_64, "ll"},
    {"word", WORDS_32, "unsigned"},
    {"word", WORDS_64, "unsigned long long"},
    {"number", SCALAR_SET(I32), "int"},
    {"number", SCALAR_SET(U32), "unsigned"},
    {"number", SCALAR_SET(I64), "long long"},
    {"number", SCALAR_SET(U64), "unsigned long long"},

    {"min", SCALARS_FLOAT, "fmin$(f)($0, $1)"},
    {"max", SCALARS_FLOAT, "fmax$(f)($0, $1)"},
    {"abs", SCALARS_FLOAT, "fabs$(f)($0)"},
    {"fma", SCALARS_FLOAT, "fma$(f)($0, $1, $2)"},
    // clang-format off
    MATH_1("sqrt"), MATH_1("rsqrt"), MATH_1("cbrt"), MATH_2("hypot"), MATH_2("pow"),
    MATH_1("floor"), MATH_1("ceil"), MATH_1("trunc"), MATH_1("rint"), MATH_1("round"),
    MATH_2("copysign"), MATH_2("ldexp"), MATH_2("fmod"), MATH_2("remainder"),
    MATH_1("exp"), MATH_1("exp2"), MATH_1("exp10"), MATH_1("expm1"),
    MATH_1("log"), MATH_1("log2"), MATH_1("log10"), MATH_1("log1p"),
    MATH_1("sin"), MATH_1("cos"), MATH_1("tan"),
    MATH_1("asin"), MATH_1("acos"), MATH_1("atan"), MATH_2("atan2"),
    MATH_1("sinh"), MATH_1("cosh"), MATH_1("tanh"), MATH_1("asinh"), MATH_1("acosh"), MATH_1("atanh"),
    MATH_1("erf"), MATH_1("erfc"), MATH_1("tgamma"), MATH_1("lgamma"),
    // clang-format on
    {"popcount", WORDS, "__popc$(ll)($0)"},
    {"clz", WORDS, "__clz$(ll)($0)"},
    {"mulhi", SCALAR_SET(I32), "__mulhi($0, $1)"},
    {"mulhi", SCALAR_SET(U32), "__umulhi($0, $1)"},
    {"mulhi", SCALAR_SET(I64), "($T)__mul64hi($0, $1)"},
    {"mulhi", SCALAR_SET(U64), "($T)__umul64hi($0, $1)"},

    /* Only these two give 0 for a NaN. */
    {"saturate", SCALAR_SET(I32), "__float2int_rz($0)", 0, SCALAR_SET(F32)},
    {"saturate", SCALAR_SET(U32), "__float2uint_rz($0)", 0, SCALAR_SET(F32)},

    {"define_type", WORDS, "struct __attribute__((aligned($S), may_alias)) $T {\n    $E v[$N];\n};",
     SPELL_VECTOR},
    {"pack", WORDS, "$T{{$A}}", SPELL_VECTOR},
    {"extract", WORDS, "$0.v[$1]", SPELL_VECTOR},
    {"local_array", SCALARS_ALL, "__shared__ __align__(16) $T $0[$1];"},
    {"local_number", WORDS, "($T)__cvta_generic_to_shared($0)"},
    {"global_number", WORDS, "($T)($0)"},
    {"barrier", SCALARS_ALL, "__syncthreads()"},
    {"global_barrier", SCALARS_ALL, "__syncthreads()"},
    {"fence", SCALARS_ALL, "__threadfence()"},
    LOCAL_ATOMIC("add", "Add", "word"),
    LOCAL_ATOMIC("min", "Min", "number"),
    LOCAL_ATOMIC("max", "Max", "number"),
    LOCAL_ATOMIC("and", "And", "word"),
    LOCAL_ATOMIC("or", "Or", "word"),
    LOCAL_ATOMIC("xor", "Xor", "word"),
    LOCAL_ATOMIC("exchange", "Exch", "word"),
    {"local_atomic_add", SCALARS_FLOAT, "atomicAdd($0, $1)"},
    {"local_atomic_cas", WORDS, "($T)atomicCAS(($(word) *)($0), $1, $2)"},
    {"local_atomic_load", WORDS, "*(volatile $T *)($0)"}, /* PTX takes it for a relaxed one */
    {0},
};

static void open_file(struct text *out, const struct ir_kernel *kernel,
                      const struct kernel_interface *interface)
{
    (void)kernel, (void)interface;
    text_add(out, "#define weft_rarely(condition) __builtin_expect(condition, 0)\n");
}

static void open_kernel(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields)
{
    c_family_argument_block(out, fields);
    const int *size = kernel->group_size;
    int resident = kernel->tiling.resident_groups;
    text_format(out, "extern \"C\" __global__ void __launch_bounds__(%d%s) %s(",
                size[0] * size[1] * size[2],
                resident ? arena_format(out->arena, ", %d", resident) : "", interface->entry);
    for (int i = 0; i < interface->buffers.count; i++)
        text_format(out, "%s\n    void *%sbuffer%d", i ? "," : "",
                    interface->is_restricted ? "__restrict__ " : "", i);
    if (interface->argument_bytes)
        text_format(out, "%s\n    const arguments args", interface->buffers.count ? "," : "");
    text_add(out, ")\n{\n");
    if (interface->local_block_bytes)
        text_add(out, "    extern __shared__ __align__(16) char local_block[];\n");
}

static const struct dialect dialect = {
    .name = "cuda",
    .spellings =
        (const struct spelling *const[]){spellings, ptx_spellings, c_family_spellings, NULL},
    .open_file = open_file,
    .names_have_no_quotes = true,
    .function_prefix = "static __device__ __forceinline__ ",
    .table_prefix = "static __device__ const",
    .hardware_ids = {"threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "blockIdx.y",
                     "blockIdx.z"},
    .unroll_hint = "#pragma unroll 4",
    .open_kernel = open_kernel,
};

#define TARGET(...)                                                                          \
    {                                                                                        \
        TARGET_THREADS, &dialect,                                                            \
            .has_fma = true, .max_declared_local_bytes = MAX_STATIC_SHARED_BYTES,            \
            .max_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX}, .matrix_unit = {__VA_ARGS__}, \
    }

/* By the value of WEFT_CUDA_TENSOR_CORES. The first is as on an H100. */
static const struct {
    const char *name;
    struct target target;
} choices[] = {
    {"", TARGET(SCALARS_HALF, 16, true, true)},
    {"mma", TARGET(SCALARS_HALF, 16, true)},
    {"off", TARGET(0)},
};

static const struct target *find_choice(const char *name)
{
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (!strcmp(name ? name : "", choices[i].name))
            return &choices[i].target;
    return NULL;
}

const struct target *cuda_target(void)
{
    const struct target *target = find_choice(environment_text("WEFT_CUDA_TENSOR_CORES"));
    return target ? target : &choices[0].target;
}

weft_status cuda_check_environment(void)
{
    const char *name = environment_text("WEFT_CUDA_TENSOR_CORES");
    if (find_choice(name))
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "WEFT_CUDA_TENSOR_CORES is '%s', but must be 'mma' or 'off', or unset", name);
}
