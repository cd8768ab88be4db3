/* How Vulkan's GLSL is written. A buffer is a 64-bit address, to which byte offsets are added,
 * since indexing a reference wraps at 4 GiB. Little of GLSL's float math can be trusted, so all but
 * rounding comes from Weft's library, and every float operation is `precise`, which stops the
 * driver from fusing or reordering it. */
#include "backends/vulkan/target.h"

#include "emit/c_family.h"
#include "ir/interface.h"

#include <pthread.h>
#include <stddef.h>

enum {
    F32 = SCALAR_SET(F32),
    F64 = SCALAR_SET(F64),
    WORDS_32 = SCALAR_SET(I32) | SCALAR_SET(U32),
    WORDS = WORDS_32 | SCALAR_SET(I64) | SCALAR_SET(U64),
    STORED = SCALARS_INTEGER | SCALARS_HALF,
    LLVMPIPE_MOST_LANES = 16,
};

#define PRECISE(expression) "precise $T r = " expression ";\n    return r;", SPELL_FUNCTION
#define REFERENCE(name, qualifiers)                                                              \
    "\nlayout(buffer_reference, scalar, buffer_reference_align = $S) " qualifiers "buffer " name \
    " { $T v; };"
#define DEFINE_TYPE(name, qualifiers) \
    "#define $T " name REFERENCE("$T_ref", qualifiers) REFERENCE("$T_const", "restrict readonly ")
#define ADDRESS "$0 + uint64_t(int64_t($1)) * $BUL"
#define ORDERED(call) \
    "weft_before_$O;\n    $T r = " call ";\n    weft_after_$O;\n    return r;", SPELL_FUNCTION
#define ATOMIC(name) ORDERED("atomic" name "($T_ref(a).v, b)")
#define FULL_FENCE                                                                          \
    "memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, " \
    "gl_SemanticsAcquireRelease)"
/* Division by 0, or of the least value by -1, must not happen even where its result is not used. */
#define SAFE_QUOTIENT(is_odd) "$T d = " is_odd " ? $T(1) : b, q = a / d;\n    "

static const struct spelling glsl_spellings[] = {
    {"glsl", SCALAR_SET(I8), "int8_t"},
    {"glsl", SCALAR_SET(U8), "uint8_t"},
    {"glsl", SCALAR_SET(I16), "int16_t"},
    {"glsl", SCALAR_SET(U16) | SCALARS_HALF, "uint16_t"},
    {"glsl", SCALAR_SET(I32), "int"},
    {"glsl", SCALAR_SET(U32), "uint"},
    {"glsl", SCALAR_SET(I64), "int64_t"},
    {"glsl", SCALAR_SET(U64), "uint64_t"},
    {"glsl", F32, "float"},
    {"glsl", F64, "double"},
    {"define_type", SCALARS_ALL, DEFINE_TYPE("$(glsl)", "")},
    {"define_type", WORDS, DEFINE_TYPE("$Evec$N", ""), SPELL_VECTOR},
    /* Barriers and fences make only coherent accesses visible to other work-items. */
    {"define_coherent_type", SCALARS_ALL, DEFINE_TYPE("$(glsl)", "coherent ")},
    {"define_coherent_type", WORDS, DEFINE_TYPE("$Evec$N", "coherent "), SPELL_VECTOR},
    {"literal", WORDS, "$0"},
    {"literal", STORED, "$T($0)"},
    {"literal", SCALARS_FLOAT, NULL}, /* glslang reads and folds them as doubles */

    {"pointer", SCALARS_ALL, "uint64_t"},
    {"bind", SCALARS_ALL, "const uint64_t $0 = $1 + $2UL * $BUL;"},
    {"bind_exclusive", SCALARS_ALL, "const uint64_t $0 = $1 + $2UL * $BUL;"},
    {"own_array", SCALARS_ALL, "$T $0[$1];"},
    {"address", SCALARS_ALL, ADDRESS},
    {"element", SCALARS_ALL, "$T_ref(" ADDRESS ").v"},
    {"constant_element", SCALARS_ALL, "$T_const(" ADDRESS ").v"},
    {"own_element", SCALARS_ALL, "$0[int($1)]"},
    {"words", WORDS, "$T_ref($0 + uint64_t(int64_t($1)) * $2UL).v", SPELL_VECTOR},
    {"constant_words", WORDS, "$T_const($0 + uint64_t(int64_t($1)) * $2UL).v", SPELL_VECTOR},
    {"local_words_array", WORDS, "shared $T $0[$1];", SPELL_VECTOR},
    {"own_words", WORDS, "$0[uint($2) / $NU + $3U / $NU]", SPELL_VECTOR},
    {"own_word", WORDS,
     "$0[(uint($2) + $3U % $(per_vector)) / $(per_vector) + $3U / $(per_vector)][(uint($2) + $3U % "
     "$(per_vector)) % $(per_vector)]"},
    {"per_vector", WORDS_32, "4U"},
    {"per_vector", WORDS, "2U"},
    {"pack", WORDS, "$T($A)", SPELL_VECTOR},

    /* In unsigned, as for C, so that no driver can take it not to wrap. */
    {"add", SCALARS_SIGNED, "$T($U($0) + $U($1))"},
    {"sub", SCALARS_SIGNED, "$T($U($0) - $U($1))"},
    {"mul", SCALARS_SIGNED, "$T($U($0) * $U($1))"},
    {"neg", SCALARS_SIGNED, "$T(-$U($0))"},
    {"add", SCALARS_UNSIGNED, "$0 + $1"},
    {"sub", SCALARS_UNSIGNED, "$0 - $1"},
    {"mul", SCALARS_UNSIGNED, "$0 * $1"},
    {"neg", SCALARS_UNSIGNED, "-$0"},
    {"not", SCALARS_INTEGER, "~$0"},
    {"shl", SCALARS_INTEGER, "$0 << (uint($1) & ($WU - 1U))"},
    {"shr", SCALARS_INTEGER, "$0 >> (uint($1) & ($WU - 1U))"},
    {"div", SCALARS_UNSIGNED, SAFE_QUOTIENT("b == $T(0)") "return d == b ? q : b;", SPELL_FUNCTION},
    {"rem", SCALARS_UNSIGNED, SAFE_QUOTIENT("b == $T(0)") "return a - q * b;", SPELL_FUNCTION},
    {"div", SCALARS_SIGNED,
     SAFE_QUOTIENT("b == $T(0) || b == $T(-1)") "return d == b ? q : $T($U(a) * $U(b));",
     SPELL_FUNCTION},
    /* GLSL's own % is undefined for negative operands. */
    {"rem", SCALARS_SIGNED,
     SAFE_QUOTIENT("b == $T(0) || b == $T(-1)") "return b == $T(-1) ? $T(0) : a - q * b;",
     SPELL_FUNCTION},
    {"rem_constant", WORDS &SCALARS_SIGNED, "return a - a / b * b;", SPELL_FUNCTION},
    {"popcount", WORDS_32, "bitCount($0)"},
    {"clz", WORDS_32, "31 - findMSB(uint($0))"},
    {"mulhi", SCALAR_SET(U32),
     "uint high, low;\n    umulExtended(a, b, high, low);\n    return high;", SPELL_FUNCTION},

    {"add", SCALARS_FLOAT, PRECISE("a + b")},
    {"sub", SCALARS_FLOAT, PRECISE("a - b")},
    {"mul", SCALARS_FLOAT, PRECISE("a * b")},
    {"weft_rough_div", SCALARS_FLOAT, "$0 / $1"},
    {"weft_rough_rsqrt", SCALARS_FLOAT, "inversesqrt($0)"},
    {"abs", SCALARS_FLOAT, "abs($0)"},
    {"floor", SCALARS_FLOAT, "floor($0)"},
    {"ceil", SCALARS_FLOAT, "ceil($0)"},
    {"trunc", SCALARS_FLOAT, "trunc($0)"},
    {"rint", SCALARS_FLOAT, "roundEven($0)"},

    {"convert", SCALARS_NUMBER, "$T($0)", 0, SCALARS_NUMBER},
    {"bitcast", STORED, "$T($0)", 0, STORED},
    {"bitcast", F32, "uintBitsToFloat(uint($0))"},
    {"bitcast", F64, "uint64BitsToDouble(uint64_t($0))"},
    {"bitcast", WORDS, "$T(floatBitsToUint($0))", 0, F32},
    {"bitcast", WORDS, "$T(doubleBitsToUint64($0))", 0, F64},

    {"atomic_add", WORDS, ATOMIC("Add")},
    {"atomic_min", WORDS, ATOMIC("Min")},
    {"atomic_max", WORDS, ATOMIC("Max")},
    {"atomic_and", WORDS, ATOMIC("And")},
    {"atomic_or", WORDS, ATOMIC("Or")},
    {"atomic_xor", WORDS, ATOMIC("Xor")},
    {"atomic_exchange", WORDS, ATOMIC("Exchange")},
    {"atomic_cas", WORDS, ORDERED("atomicCompSwap($T_ref(a).v, b, c)")},
    {"atomic_load", WORDS,
     ORDERED("atomicLoad($T_ref(a).v, gl_ScopeDevice, 0, gl_SemanticsRelaxed)")},

    {"local_array", SCALARS_ALL, "shared $T $0[$1];"},
    {"local_address", SCALARS_ALL, "$0[int($1)]"},
    {"barrier", SCALARS_ALL, "barrier()"},
    {"global_barrier", SCALARS_ALL,
     "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, "
     "gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease)"},
    {"fence", SCALARS_ALL, FULL_FENCE},
    {"local_atomic_add", WORDS, "atomicAdd($0, $1)"},
    {"local_atomic_min", WORDS, "atomicMin($0, $1)"},
    {"local_atomic_max", WORDS, "atomicMax($0, $1)"},
    {"local_atomic_and", WORDS, "atomicAnd($0, $1)"},
    {"local_atomic_or", WORDS, "atomicOr($0, $1)"},
    {"local_atomic_xor", WORDS, "atomicXor($0, $1)"},
    {"local_atomic_exchange", WORDS, "atomicExchange($0, $1)"},
    {"local_atomic_cas", WORDS, "atomicCompSwap($0, $1, $2)"},
    {"local_atomic_load", WORDS, "atomicLoad($0, gl_ScopeWorkgroup, 0, gl_SemanticsRelaxed)"},
    {0},
};

static const struct spelling with_fused_fma[] = {{"fma", SCALARS_FLOAT, PRECISE("fma(a, b, c)")},
                                                 {0}};
static const struct spelling with_exact_division[] = {
    {"div", SCALARS_FLOAT, PRECISE("a / b")},
    {"sqrt", SCALARS_FLOAT, PRECISE("sqrt(a)")},
    {0},
};
static const struct spelling with_exact_min[] = {
    {"min", F32, "weft_least($0, $1)"},
    {"max", F32, "weft_greatest($0, $1)"},
    {0},
};
/* NMin and NMax, which ignore a NaN, have no names in GLSL. */
static const char exact_min_functions[] =
    "spirv_instruction(set = \"GLSL.std.450\", id = 79) float weft_least(float a, float b);\n"
    "spirv_instruction(set = \"GLSL.std.450\", id = 80) float weft_greatest(float a, float b);\n";

static const struct spelling without_exact_division[] = {{"div", SCALARS_FLOAT, NULL}, {0}};
static const struct spelling without_double_rounding[] = {
    {"floor", F64, NULL}, {"ceil", F64, NULL}, {"trunc", F64, NULL}, {"rint", F64, NULL}, {0},
};
static const struct spelling with_f32_add[] = {{"atomic_add", F32, ATOMIC("Add")}, {0}};
static const struct spelling with_f64_add[] = {{"atomic_add", F64, ATOMIC("Add")}, {0}};
static const struct spelling with_local_f32_add[] = {{"local_atomic_add", F32, "atomicAdd($0, $1)"},
                                                     {0}};
static const struct spelling with_local_f64_add[] = {{"local_atomic_add", F64, "atomicAdd($0, $1)"},
                                                     {0}};
static const struct spelling with_subgroups[] = {
    {"subgroup_shuffle", SCALAR_SET(U32), "subgroupShuffle($0, uint($1))"},
    {"subgroup_ballot", SCALAR_SET(U32), "subgroupBallot($0).x"},
    /* Vulkan does not say that a subgroup's invocations are consecutive. */
    {"subgroup_item", SCALAR_SET(U32), "gl_SubgroupID * 32U + gl_SubgroupInvocationID"},
    {0},
};

/* Local arrays are of uvec4 here, in which starts and strides count. */
#define BLOCK_MOVE(name, order) "weft_block_" name "($0, $1, $2 / 4U, $3U / 4U, weft_by_" order ")"
static const struct spelling with_matrices[] = {
    {"local_index", SCALAR_SET(U32), "uint($0)"},
    {"declare_block", F32, "weft_block_$1 $0;"},
    {"block_clear", F32, "$0 = weft_block_sums(0.0)"},
    {"block_load", F32, BLOCK_MOVE("load", "rows")},
    {"block_load_columns", F32, BLOCK_MOVE("load", "columns")},
    {"block_store", F32, BLOCK_MOVE("store", "rows")},
    {"block_product", F32, "$2 = weft_block_product($0, $1, $2)"},
    {0},
};

static const char *const matrix_definitions[MATRIX_EXTENSIONS] = {
    [MATRICES_KHR] =
        "#extension GL_KHR_cooperative_matrix : require\n"
        "#define weft_block_left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>\n"
        "#define weft_block_right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>\n"
        "#define weft_block_sums coopmat<float, gl_ScopeSubgroup, 16, 16, "
        "gl_MatrixUseAccumulator>\n"
        "#define weft_block_load coopMatLoad\n"
        "#define weft_block_store coopMatStore\n"
        "#define weft_block_product coopMatMulAdd\n"
        "#define weft_by_rows gl_CooperativeMatrixLayoutRowMajor\n"
        "#define weft_by_columns gl_CooperativeMatrixLayoutColumnMajor\n",
    [MATRICES_NV] = "#extension GL_NV_cooperative_matrix : require\n"
                    "#define weft_block_left fcoopmatNV<16, gl_ScopeSubgroup, 16, 16>\n"
                    "#define weft_block_right weft_block_left\n"
                    "#define weft_block_sums fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>\n"
                    "#define weft_block_load coopMatLoadNV\n"
                    "#define weft_block_store coopMatStoreNV\n"
                    "#define weft_block_product coopMatMulAddNV\n"
                    "#define weft_by_rows false\n"
                    "#define weft_by_columns true\n",
};

static void define_matrices(struct text *out, const bool *has)
{
    if (has[MATRICES_KHR] && has[MATRICES_NV])
        text_format(out, "#ifdef GL_KHR_cooperative_matrix\n%s#else\n%s#endif\n",
                    matrix_definitions[MATRICES_KHR], matrix_definitions[MATRICES_NV]);
    else
        text_add(out, matrix_definitions[has[MATRICES_KHR] ? MATRICES_KHR : MATRICES_NV]);
}

static const char preamble[] = "#version 460\n"
                               "#extension GL_EXT_buffer_reference : require\n"
                               "#extension GL_EXT_control_flow_attributes : require\n"
                               "#extension GL_EXT_scalar_block_layout : require\n"
                               "#extension GL_EXT_shader_8bit_storage : require\n"
                               "#extension GL_EXT_shader_16bit_storage : require\n"
                               "#extension GL_EXT_shader_atomic_float : require\n"
                               "#extension GL_EXT_shader_atomic_int64 : require\n"
                               "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                               "#extension GL_EXT_spirv_intrinsics : require\n"
                               "#extension GL_GOOGLE_cpp_style_line_directive : require\n"
                               "#extension GL_KHR_memory_scope_semantics : require\n"
                               "#define weft_rarely(condition) (condition)\n";

static const char subgroup_extensions[] = "#extension GL_KHR_shader_subgroup_ballot : require\n"
                                          "#extension GL_KHR_shader_subgroup_shuffle : require\n";

static void define_orders(struct text *out, const char *fence)
{
    text_format(out,
                "#define weft_before_relaxed\n"
                "#define weft_before_acquire\n"
                "#define weft_before_release %s\n"
                "#define weft_before_acq_rel %s\n"
                "#define weft_after_relaxed\n"
                "#define weft_after_acquire %s\n"
                "#define weft_after_release\n"
                "#define weft_after_acq_rel %s\n",
                fence, fence, fence, fence);
}

/* SPIR-V's numbers for an execution mode, and for the capability that it needs. */
struct float_mode {
    const char *name;
    int mode, capability;
    size_t ability;
};

static const struct float_mode float_modes[] = {
    {"DenormPreserve", 4459, 4464, offsetof(struct vulkan_abilities, keeps_subnormal_types)},
    {"SignedZeroInfNanPreserve", 4461, 4466, offsetof(struct vulkan_abilities, keeps_nan_types)},
    {"RoundingModeRTE", 4462, 4467, offsetof(struct vulkan_abilities, rounds_to_even_types)},
};

static const struct vulkan_abilities *abilities_of(const struct ir_kernel *kernel)
{
    return &((const struct vulkan_target *)kernel->target)->abilities;
}

static void open_file(struct text *out, const struct ir_kernel *kernel,
                      const struct kernel_interface *interface)
{
    text_add(out, preamble);
    if (interface->uses_subgroups)
        text_add(out, subgroup_extensions);
    if (interface->uses_matrix_unit)
        define_matrices(out, abilities_of(kernel)->has_matrices);
    if (abilities_of(kernel)->min_orders_zeros)
        text_add(out, exact_min_functions);
    define_orders(out, kernel->local_bytes ? FULL_FENCE : "memoryBarrierBuffer()");
    for (const struct float_mode *m = float_modes; m < float_modes + COUNT_OF(float_modes); m++) {
        unsigned types = *(const unsigned *)((const char *)abilities_of(kernel) + m->ability);
        for (enum scalar type = SCALAR_F32; type <= SCALAR_F64; type++)
            if (scalar_in(type, types & ~kernel->target->missing_types))
                text_format(out, "spirv_execution_mode(capabilities = [%d], %d, %d); // %s\n",
                            m->capability, m->mode, scalar_bits(type), m->name);
    }
}

static void print_parameters(struct text *out, const struct ir_kernel *kernel,
                             const struct kernel_interface *interface, const char *fields)
{
    bool is_direct =
        vulkan_pushes_directly(abilities_of(kernel), interface->buffers.count,
                               interface->argument_bytes, interface->has_narrow_arguments);
    text_add(out, is_direct ? "layout(push_constant, scalar) uniform"
                            : "layout(buffer_reference, scalar, buffer_reference_align = 8) "
                              "restrict readonly buffer");
    text_add(out, " arguments {\n");
    for (int i = 0; i < interface->buffers.count; i++)
        text_format(out, "    uint64_t address%d;\n", i);
    text_add(out, fields);
    text_add(out, is_direct ? "} args;\n"
                            : "};\nlayout(push_constant) uniform pushed { arguments args; };\n");
}

static void open_kernel(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields)
{
    const int *size = kernel->group_size;
    /* lavapipe 22 fills a group's last vector with lanes that load zeros, and can keep a loop
     * going. They are told by their place, which in a group of 1 it would take for a constant. */
    bool ends_spare_lanes =
        kernel->target->loop_limit && ir_is_grouped(kernel) && size[0] % LLVMPIPE_MOST_LANES;
    if (interface->buffers.count)
        print_parameters(out, kernel, interface, fields);
    text_format(out, "layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;\n\n",
                ends_spare_lanes && size[0] == 1 ? 2 : size[0], size[1], size[2]);
    text_format(out, "// %s\nvoid main()\n{\n", interface->entry);
    if (ends_spare_lanes)
        text_format(out, "    if (gl_LocalInvocationID.x >= %dU) return;\n", size[0]);
    for (int i = 0; i < interface->buffers.count; i++)
        text_format(out, "    const uint64_t buffer%d = args.address%d;\n", i, i);
}

static void list_spellings(const struct spelling **list, const struct vulkan_abilities *abilities)
{
    *list++ = abilities->divides_exactly ? with_exact_division : without_exact_division;
    if (abilities->misrounds_doubles)
        *list++ = without_double_rounding;
    if (abilities->min_orders_zeros)
        *list++ = with_exact_min;
    if (abilities->fuses_fma)
        *list++ = with_fused_fma;
    if (abilities->float_add_types & F32)
        *list++ = with_f32_add;
    if (abilities->float_add_types & F64)
        *list++ = with_f64_add;
    if (abilities->local_float_add_types & F32)
        *list++ = with_local_f32_add;
    if (abilities->local_float_add_types & F64)
        *list++ = with_local_f64_add;
    if (abilities->has_subgroups)
        *list++ = with_subgroups;
    if (vulkan_has_matrices(abilities))
        *list++ = with_matrices;
    *list++ = glsl_spellings;
    *list++ = c_family_spellings;
    *list = NULL;
}

void vulkan_target_make(struct vulkan_target *out, struct vulkan_abilities abilities)
{
    out->abilities = abilities;
    list_spellings(out->spellings, &abilities);
    out->dialect = (struct dialect){
        .name = "vulkan",
        .spellings = out->spellings,
        .open_file = open_file,
        .open_kernel = open_kernel,
        .function_prefix = "",
        .table_prefix = "const",
        .hardware_ids = {"gl_LocalInvocationID.x", "gl_LocalInvocationID.y",
                         "gl_LocalInvocationID.z", "gl_WorkGroupID.x", "gl_WorkGroupID.y",
                         "gl_WorkGroupID.z"},
        .branch_hint = "[[dont_flatten]] ",
        .longest_file_name = 250, /* glslang takes 1,024 characters, and a byte may become four */
        .names_have_no_quotes = true,
        .deep_branches = DEEP_BY_FLAG,
        .declares_local_outside = true,
    };
    out->target = (struct target){
        .model = TARGET_THREADS,
        .dialect = &out->dialect,
        .has_fma = abilities.fuses_fma,
        .max_local_bytes = abilities.max_local_bytes,
        .max_groups = {abilities.max_groups[0], abilities.max_groups[1], abilities.max_groups[2]},
        .max_group_items = abilities.max_group_items,
        .trips_at_once = 8,
        .max_private_bytes = abilities.max_private_bytes,
        .matrix_unit = {vulkan_has_matrices(&abilities) ? SCALAR_SET(F16) : 0,
                        .hides_layout = true},
        .missing_types = abilities.missing_types,
        .missing_atomic_types = abilities.has_int64_atomics ? 0 : WORDS & ~WORDS_32,
        .missing_local_atomic_types = abilities.has_local_int64_atomics ? 0 : WORDS & ~WORDS_32,
        .loop_limit = abilities.loop_limit,
        .cancels_floats = abilities.cancels_floats,
        .misuses_constants = true, /* as lavapipe and NVIDIA's driver both do */
    };
}

static struct vulkan_target default_target;

/* A desktop GPU, at the least limits that Vulkan allows. */
static void make_default_target(void)
{
    struct vulkan_abilities abilities = {
        .has_int64_atomics = true,
        .has_local_int64_atomics = true,
        .has_subgroups = true,
        .has_matrices = {true, true},
        .keeps_nan_types = SCALARS_FLOAT,
        .fuses_fma = true,
        .max_groups = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
        .push_constant_bytes = 128,
    };
    vulkan_target_make(&default_target, abilities);
}

const struct target *vulkan_default_target(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_default_target);
    return &default_target.target;
}
