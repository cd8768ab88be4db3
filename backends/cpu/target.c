#include "backends/cpu/target.h"

#include "backends/cpu/spelling.h"
#include "emit/c_family.h"
#include "ir/interface.h"

#define PREAMBLE                                                                 \
    "#define bool _Bool\nenum { false, true };\n"                                \
    "#define weft_rarely(condition) __builtin_expect(condition, 0)\n"            \
    "enum { weft_relaxed = __ATOMIC_RELAXED, weft_acquire = __ATOMIC_ACQUIRE,\n" \
    "       weft_release = __ATOMIC_RELEASE, weft_acq_rel = __ATOMIC_ACQ_REL };\n"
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
        "__attribute__((visibility(\"default\")))\n"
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
