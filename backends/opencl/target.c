/* How OpenCL's code is written. A built-in function is used only where the specification holds
 * every device to Weft's bounds; the rest come from the library. */
#include "backends/opencl/target.h"

#include "emit/c_family.h"
#include "emit/ptx.h"
#include "ir/interface.h"

#include <pthread.h>

enum {
    WORDS_32 = SCALAR_SET(I32) | SCALAR_SET(U32),
    WORDS_64 = SCALAR_SET(I64) | SCALAR_SET(U64),
    WORDS = WORDS_32 | WORDS_64,
    /* OpenCL cannot be asked. Some drivers count an axis's items in 32 bits, and NVIDIA's has
     * CUDA's limits on the other two axes. */
    WIDEST_GRID = (1 << 23) - 1,
    /* PoCL runs a group on a thread of the default size, which may be 2 MiB. */
    CPU_STACK_BYTES = 1 << 20,
};

#define MATH_1(name)                     \
    {                                    \
        name, SCALARS_FLOAT, name "($0)" \
    }
#define MATH_2(name)                         \
    {                                        \
        name, SCALARS_FLOAT, name "($0, $1)" \
    }
#define ATOMIC(name, call)                                                       \
    {                                                                            \
        "atomic_" name, WORDS,                                                   \
            "if (weft_$O & weft_release) weft_fence();\n    $T r = $(atom)" call \
            ";\n    if (weft_$O & weft_acquire) weft_fence();\n    return r;",   \
            SPELL_FUNCTION                                                       \
    }

static const struct spelling spellings[] = {
    {"global", SCALARS_ALL, "global "},
    {"atom", WORDS_32, "atomic_"},
    {"atom", WORDS_64, "atom_"},

    {"abs", SCALARS_FLOAT, "fabs($0)"},
    {"fma", SCALARS_FLOAT, "fma($0, $1, $2)"},
    /* PoCL 3.1 overflows too soon in a double's exp, and loses subnormals in log1p. NVIDIA's exp10
     * and log2 miss exact results, such as 1000. */
    {"exp", SCALAR_SET(F32), "exp($0)"},
    // clang-format off
    MATH_1("sqrt"), MATH_1("rsqrt"), MATH_1("cbrt"), MATH_2("hypot"),
    MATH_1("floor"), MATH_1("ceil"), MATH_1("trunc"), MATH_1("rint"), MATH_1("round"),
    MATH_2("copysign"), MATH_2("ldexp"), MATH_2("fmod"), MATH_2("remainder"),
    MATH_1("exp2"), MATH_1("expm1"),
    MATH_1("log"), MATH_1("log10"),
    MATH_1("sin"), MATH_1("cos"), MATH_1("asin"), MATH_1("acos"),
    MATH_1("sinh"), MATH_1("cosh"), MATH_1("asinh"), MATH_1("acosh"),
    // clang-format on
    {"popcount", WORDS, "(int)popcount($0)"},
    {"clz", WORDS, "(int)clz($0)"},
    {"mulhi", WORDS, "mul_hi($0, $1)"},

    ATOMIC("add", "add(a, b)"),
    ATOMIC("min", "min(a, b)"),
    ATOMIC("max", "max(a, b)"),
    ATOMIC("and", "and(a, b)"),
    ATOMIC("or", "or(a, b)"),
    ATOMIC("xor", "xor(a, b)"),
    ATOMIC("exchange", "xchg(a, b)"),
    ATOMIC("cas", "cmpxchg(a, b, c)"),
    ATOMIC("load", "add(a, ($T)0)"), /* OpenCL 1.2 promises nothing of a volatile read */

    /* NVIDIA's compiler is very slow over hundreds of ?: in one function. */
    {"select", SCALARS_ALL, "return a ? b : c;", SPELL_FUNCTION},
    {"local", SCALARS_ALL, "local "},
    {"word", WORDS_32, "uint"},
    {"word", WORDS_64, "ulong"},
    {"define_type", WORDS, "typedef $(word)$N __attribute__((may_alias)) $T;", SPELL_VECTOR},
    {"pack", WORDS, "($T)($A)", SPELL_VECTOR},
    {"local_array", SCALARS_ALL, "local $T $0[$1] __attribute__((aligned(16)));"},
    {"barrier", SCALARS_ALL, "barrier(CLK_LOCAL_MEM_FENCE)"},
    {"global_barrier", SCALARS_ALL, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"fence", SCALARS_ALL, "weft_fence()"},
    {"local_atomic_add", WORDS, "$(atom)add($0, $1)"},
    {"local_atomic_min", WORDS, "$(atom)min($0, $1)"},
    {"local_atomic_max", WORDS, "$(atom)max($0, $1)"},
    {"local_atomic_and", WORDS, "$(atom)and($0, $1)"},
    {"local_atomic_or", WORDS, "$(atom)or($0, $1)"},
    {"local_atomic_xor", WORDS, "$(atom)xor($0, $1)"},
    {"local_atomic_exchange", WORDS, "$(atom)xchg($0, $1)"},
    {"local_atomic_cas", WORDS, "$(atom)cmpxchg($0, $1, $2)"},
    {"local_atomic_load", WORDS, "$(atom)add($0, ($T)0)"},
    {0},
};

static const struct spelling without_exact_division[] = {
    {"div", SCALAR_SET(F32), NULL},
    {"sqrt", SCALAR_SET(F32), NULL},
    {"weft_rough_div", SCALAR_SET(F32), "$0 / $1"},
    {"weft_rough_rsqrt", SCALAR_SET(F32), "rsqrt($0)"},
    {0},
};

static const char extensions[] = "#pragma OPENCL FP_CONTRACT OFF\n"
                                 "#ifdef cl_khr_fp64\n"
                                 "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                 "#endif\n"
                                 "#ifdef __clang__\n"
                                 "#define asm __asm__\n"
                                 "#define weft_rarely(condition) __builtin_expect(condition, 0)\n"
                                 "#else\n"
                                 "#define weft_rarely(condition) (condition)\n"
                                 "#endif\n";

/* On AMD's and NVIDIA's GPUs, mem_fence() orders accesses only within the group. */
static const char atomics[] = "#ifdef cl_khr_int64_extended_atomics\n"
                              "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                              "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
                              "#endif\n"
                              "#if defined __AMDGCN__\n"
                              "#define weft_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)\n"
                              "#elif defined __NV_CL_C_VERSION\n"
                              "#define weft_fence() asm volatile(\"membar.gl;\" ::: \"memory\")\n"
                              "#else\n"
                              "#define weft_fence() mem_fence(CLK_GLOBAL_MEM_FENCE%s)\n"
                              "#endif\n"
                              "enum { weft_relaxed, weft_acquire, weft_release, weft_acq_rel };\n";

static bool has_atomic(const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_ATOMIC)
            return true;
    return false;
}

static void open_file(struct text *out, const struct ir_kernel *kernel,
                      const struct kernel_interface *interface)
{
    (void)interface;
    text_add(out, extensions);
    if (has_atomic(kernel))
        text_format(out, atomics, kernel->local_bytes ? " | CLK_LOCAL_MEM_FENCE" : "");
}

static void print_parameters(struct text *out, const struct kernel_interface *interface)
{
    int count = interface->buffers.count;
    for (int i = 0; i < count; i++)
        text_format(out, "\n    global char *%smemory%d,",
                    interface->is_restricted ? "restrict " : "", i);
    if (!opencl_passes_by_value(count, interface->argument_bytes))
        text_add(out, "\n    constant struct arguments *weft_arguments)\n"
                      "#define args (*weft_arguments)\n");
    else if (count || interface->argument_bytes)
        text_add(out, "\n    const struct arguments args)\n");
    else
        text_add(out, "void)\n");
}

/* NVIDIA's compiler ignores a cap on registers if it is told the group's size. So the build option
 * that sets one also defines weft_caps_registers. */
static void print_group_size(struct text *out, const int size[3])
{
    text_format(out,
                "#ifndef weft_caps_registers\n"
                "__attribute__((reqd_work_group_size(%d, %d, %d)))\n"
                "#endif\n",
                size[0], size[1], size[2]);
}

static void open_kernel(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields)
{
    int count = interface->buffers.count;
    if (count)
        fields = arena_format(out->arena, "    ulong offsets[%d];\n%s", count, fields);
    c_family_argument_block(out, fields);
    text_add(out, "kernel\n");
    print_group_size(out, kernel->group_size);
    text_format(out, "void %s(", interface->entry);
    print_parameters(out, interface);
    text_add(out, "{\n");
    for (int i = 0; i < count; i++)
        text_format(out, "    global void *buffer%d = memory%d + args.offsets[%d];\n", i, i, i);
}

static const struct dialect dialect = {
    .name = "opencl",
    .open_file = open_file,
    .open_kernel = open_kernel,
    .function_prefix = "static inline ",
    .table_prefix = "constant",
    .hardware_ids = {"(uint)get_local_id(0)", "(uint)get_local_id(1)", "(uint)get_local_id(2)",
                     "(uint)get_group_id(0)", "(uint)get_group_id(1)", "(uint)get_group_id(2)"},
    .unroll_hint = "#pragma unroll 4",
};

void opencl_target_make(struct opencl_target *out, struct opencl_abilities abilities)
{
    *out = (struct opencl_target){.dialect = dialect};
    const struct spelling **tables = out->spellings;
    if (abilities.has_ptx)
        *tables++ = ptx_spellings;
    if (!abilities.divides_exactly)
        *tables++ = without_exact_division;
    *tables++ = spellings;
    *tables = c_family_spellings;
    out->dialect.spellings = out->spellings;
    /* PoCL copies all that follows a barrier that may be skipped, and can get the copies wrong. */
    out->dialect.deep_branches = DEEP_BY_GOTO;
    out->dialect.needs_one_barrier = abilities.is_pocl && abilities.is_cpu;
    unsigned missing_atomics = abilities.has_int64_atomics ? 0 : WORDS_64 | SCALAR_SET(F64);
    out->target = (struct target){
        TARGET_THREADS,
        &out->dialect,
        .has_fma = abilities.has_fma,
        .max_local_bytes = abilities.max_local_bytes,
        .max_groups = {WIDEST_GRID, UINT16_MAX, UINT16_MAX},
        .max_row_items = UINT32_MAX,
        .max_group_items = abilities.max_group_items,
        .group_stack_bytes = abilities.is_cpu ? CPU_STACK_BYTES : 0,
        .spills_tile_products = abilities.has_ptx,
        .missing_types = abilities.has_f64 ? 0 : SCALAR_SET(F64),
        .missing_atomic_types = missing_atomics,
        .missing_local_atomic_types = missing_atomics,
    };
}

static struct opencl_target default_target;

static void make_default_target(void)
{
    opencl_target_make(&default_target, (struct opencl_abilities){
                                            .has_f64 = true,
                                            .has_int64_atomics = true,
                                            .has_fma = true,
                                            .divides_exactly = true,
                                        });
}

const struct target *opencl_default_target(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_default_target);
    return &default_target.target;
}
