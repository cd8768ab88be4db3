#include "backends/cpu/target.h"

#include "backends/cpu/spelling.h"
#include "emit/c_family.h"
#include "ir/interface.h"

/* Only macros, so that a file may hold it many times. */
#define PREAMBLE                                                                     \
    "#ifndef weft_rarely\n"                                                          \
    "#include <stdbool.h>\n"                                                         \
    "#define weft_rarely(condition) __builtin_expect(condition, 0)\n"                \
    "#define weft_relaxed __ATOMIC_RELAXED\n#define weft_acquire __ATOMIC_ACQUIRE\n" \
    "#define weft_release __ATOMIC_RELEASE\n#define weft_acq_rel __ATOMIC_ACQ_REL\n" \
    "#endif\n"                                                                       \
    "#ifndef weft_entry\n"                                                           \
    "#define weft_entry __attribute__((visibility(\"default\")))\n"                  \
    "#endif\n"
/* Built-ins, not assembly, so that the compiler can pick the form that saves a move or a negation.
 */
#define X86_FMA                                                                    \
    "#if defined __has_builtin\n"                                                  \
    "#if __has_builtin(__builtin_elementwise_fma)\n"                               \
    "#define weft_fma(builtin, a, b, c, ...) __builtin_elementwise_fma(a, b, c)\n" \
    "#endif\n"                                                                     \
    "#endif\n"                                                                     \
    "#ifndef weft_fma\n"                                                           \
    "#define weft_fma(builtin, ...) __builtin_ia32_vfmadd##builtin(__VA_ARGS__)\n" \
    "#endif\n"                                                                     \
    "#define weft_fma_ps128(...) weft_fma(ps, __VA_ARGS__)\n"                      \
    "#define weft_fma_ps256(...) weft_fma(ps256, __VA_ARGS__)\n"                   \
    "#define weft_fma_pd256(...) weft_fma(pd256, __VA_ARGS__)\n"                   \
    "#define weft_fma_ps512(...) weft_fma(ps512_mask, __VA_ARGS__, -1, 4)\n"       \
    "#define weft_fma_pd512(...) weft_fma(pd512_mask, __VA_ARGS__, -1, 4)\n"

/* The memory of a masked move. gcc takes it that an operand larger than an array cannot be in that
 * array, so it is given one of unknown size, which clang neither accepts nor needs. */
#define X86_MASKED_MEMORY                                           \
    "#ifdef __clang__\n"                                            \
    "#define weft_from(address, vector) (*(vector *)(address))\n"   \
    "#else\n"                                                       \
    "#define weft_from(address, vector) (*(char (*)[])(address))\n" \
    "#endif\n"

#define SHUFFLE                                                                              \
    "#ifdef __clang__\n"                                                                     \
    "#define weft_shuffle(picks, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)\n"    \
    "#else\n"                                                                                \
    "#define weft_shuffle(picks, a, b, ...) __builtin_shuffle(a, b, (picks){__VA_ARGS__})\n" \
    "#endif\n"

static void open_file(struct text *out, const struct ir_kernel *kernel,
                      const struct kernel_interface *interface)
{
    (void)interface;
    text_add(out, PREAMBLE);
    if (kernel->lanes == 1)
        return;
    text_add(out, SHUFFLE);
    text_format(out, "#define weft_lane(mask, i) (%s)\n",
                kernel->target->dialect->has_bit_masks ? "(mask) >> (i) & 1" : "(mask)[i] != 0");
    if (kernel->target != cpu_target(CPU_PORTABLE))
        text_add(out, X86_FMA X86_MASKED_MEMORY);
}

static void open_kernel(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields)
{
    (void)kernel;
    c_family_argument_block(out, fields);
    text_format(
        out,
        "weft_entry\n"
        "void %s(void *const *buffers, const void *block, long first_tile, long last_tile)\n{\n",
        interface->entry);
    if (interface->argument_bytes)
        text_add(out, "    const struct arguments args = *(const struct arguments *)block;\n");
    for (int i = 0; i < interface->buffers.count; i++)
        text_format(out, "    void *const buffer%d = buffers[%d];\n", i, i);
    if (interface->local_block_bytes)
        text_format(out,
                    "    char *const local_block = __builtin_assume_aligned(buffers[%d], 64);\n",
                    interface->buffers.count);
}

#define DIALECT(bit_masks, ...)                                                         \
    &(const struct dialect)                                                             \
    {                                                                                   \
        .name = "cpu",                                                                  \
        .spellings = (const struct spelling *const[]){__VA_ARGS__, gnu_spellings,       \
                                                      c_family_spellings, NULL},        \
        .open_file = open_file,                                                         \
        .function_prefix = "static inline __attribute__((always_inline)) ",             \
        .table_prefix = "static const",                                                 \
        .hardware_ids =                                                                 \
            {[HARDWARE_FIRST_TILE] = "first_tile", [HARDWARE_LAST_TILE] = "last_tile"}, \
        .unroll_hint = "_Pragma(\"GCC unroll 4\")", .has_bit_masks = (bit_masks),       \
        .open_kernel = open_kernel,                                                     \
    }

/* Arm's baseline has a fused multiply-add, and x86's does not. */
#ifdef __aarch64__
#define PORTABLE_HAS_FMA true
#else
#define PORTABLE_HAS_FMA false
#endif

#define LANES TARGET_LANES, .max_declared_local_bytes = CPU_STACK_BYTES / 4

static const struct target targets[] = {
    [CPU_PORTABLE] = {LANES, .has_fma = PORTABLE_HAS_FMA, .vector_bytes = 16,
                      .vector_registers = 16, .dialect = DIALECT(false, vector_mask_spellings)},
    [CPU_AVX2] = {LANES, .has_fma = true, .vector_bytes = 32, .vector_registers = 16,
                  .has_masked_moves = true,
                  .dialect = DIALECT(false, avx2_spellings, x86_spellings, vector_mask_spellings)},
    [CPU_AVX512] = {LANES, .has_fma = true, .vector_bytes = 64, .vector_registers = 32,
                    .has_masked_moves = true,
                    .dialect = DIALECT(true, avx512_spellings, x86_spellings)},
};

const struct target *cpu_target(enum cpu_isa isa)
{
    return &targets[isa];
}

/* In place of the flags that Weft gives its own compiler. */
#define PREBUILT_OPENING                                                                       \
    "#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || defined __ASSOCIATIVE_MATH__\n"      \
    "#error \"Weft's kernels give wrong results under -ffast-math; compile this file without " \
    "it\"\n"                                                                                   \
    "#endif\n"                                                                                 \
    "#ifdef __clang__\n"                                                                       \
    "#pragma float_control(precise, on)\n"                                                     \
    "#pragma STDC FP_CONTRACT OFF\n"                                                           \
    "#pragma clang diagnostic ignored \"-Weverything\"\n"                                      \
    "#else\n"                                                                                  \
    "#pragma GCC optimize(\"fp-contract=off\", \"no-tree-vectorize\", \"no-math-errno\")\n"    \
    "#define weft_quote(...) _Pragma(#__VA_ARGS__)\n"                                          \
    "#define weft_ignore(warning) weft_quote(GCC diagnostic ignored warning)\n"                \
    "weft_ignore(\"-Wpedantic\") weft_ignore(\"-Wpsabi\") weft_ignore(\"-Wshadow\")\n"         \
    "weft_ignore(\"-Wunused-variable\") weft_ignore(\"-Wunused-but-set-variable\")\n"          \
    "weft_ignore(\"-Wunused-parameter\") weft_ignore(\"-Wmaybe-uninitialized\")\n"             \
    "weft_ignore(\"-Wuninitialized\") weft_ignore(\"-Warray-bounds\") "                        \
    "weft_ignore(\"-Wtype-limits\")\n"                                                         \
    "weft_ignore(\"-Wconversion\") weft_ignore(\"-Wsign-conversion\") "                        \
    "weft_ignore(\"-Wcast-qual\")\n"                                                           \
    "weft_ignore(\"-Wparentheses\") weft_ignore(\"-Wstringop-overflow\") "                     \
    "weft_ignore(\"-Wfloat-equal\")\n"                                                         \
    "weft_ignore(\"-Wdiscarded-qualifiers\") weft_ignore(\"-Wsign-compare\")\n"                \
    "weft_ignore(\"-Wstrict-aliasing\") weft_ignore(\"-Wstringop-overread\")\n"                \
    "#endif\n"                                                                                 \
    "#define weft_entry static\n"
#define HAS_AVX2 "defined __AVX2__ && defined __FMA__ && defined __F16C__"

const struct prebuilding cpu_prebuilding = {
    PREBUILT_OPENING,
    {
        {HAS_AVX2 " && defined __AVX512F__ && defined __AVX512VL__ && defined __AVX512BW__ && "
                  "defined __AVX512DQ__ && defined __AVX512CD__",
         &targets[CPU_AVX512]},
        {HAS_AVX2, &targets[CPU_AVX2]},
        {"1", &targets[CPU_PORTABLE]},
    },
};
