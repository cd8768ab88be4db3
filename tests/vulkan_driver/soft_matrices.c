/* Linked into a copy of the library, this gives any Vulkan device cooperative matrices, written in
 * plain GLSL. An item holds 8 rows of one column of a block, unlike Weft's own layout, so code that
 * took the two to agree would fail. A factor is only noted as it is loaded, and read in the
 * product. */
#include "backends/vulkan/program.h"
#include "ir/interface.h"

#include <string.h>

static const struct spelling soft_spellings[] = {
    {"declare_block", SCALAR_SET(F32), "soft_$1 $0;"},
    {"block_clear", SCALAR_SET(F32), "$0 = soft_sums(0)"},
    {"block_load", SCALAR_SET(F32), "$0 = uvec3($2, $3, 0)"},
    {"block_load_columns", SCALAR_SET(F32), "$0 = uvec3($2, $3, 1)"},
    {"block_product", SCALAR_SET(F32), "soft_product($0, $1, $2)"},
    {"block_store", SCALAR_SET(F32), "soft_store($0, $2, $3)"},
    {0},
};

/* Starts and strides are cut to 16 bytes, as in the real rows. */
static const char soft_functions[] =
    "#define soft_left uvec3\n"
    "#define soft_right uvec3\n"
    "#define soft_sums mat2x4\n"
    "#define soft_column (gl_LocalInvocationID.x % 32U / 2U)\n"
    "#define soft_row (gl_LocalInvocationID.x % 2U * 8U)\n"
    "float soft_element(uvec3 block, uint row, uint column)\n"
    "{\n"
    "    uint line = block.z == 0U ? row : column, along = block.z == 0U ? column : row;\n"
    "    uint pair = soft_memory[block.x / 4U + block.y / 4U * line + along / 8U][along / 2U % "
    "4U];\n"
    "    return unpackHalf2x16(pair)[along % 2U];\n"
    "}\n"
    "void soft_product(uvec3 left, uvec3 right, inout mat2x4 sums)\n"
    "{\n"
    "    [[dont_unroll]] for (uint k = 0U; k < 16U; k++) {\n"
    "        float factor = soft_element(right, k, soft_column);\n"
    "        [[unroll]] for (uint i = 0U; i < 8U; i++)\n"
    "            sums[i / 4U][i % 4U] += soft_element(left, soft_row + i, k) * factor;\n"
    "    }\n"
    "}\n"
    "void soft_store(mat2x4 sums, uint start, uint stride)\n"
    "{\n"
    "    [[unroll]] for (uint i = 0U; i < 8U; i++)\n"
    "        soft_memory[start / 4U + stride / 4U * (soft_row + i) + soft_column / 4U]\n"
    "                   [soft_column % 4U] = floatBitsToUint(sums[i / 4U][i % 4U]);\n"
    "}\n";

static struct dialect real_dialect;

static void open_kernel(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields)
{
    const struct ir_array *memory = NULL;
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_INSTRUCTION && node->form->array)
            memory = node->form->array;
    if (memory)
        text_format(out, "#define soft_memory %s_a%d\n%s", memory->name, memory->id,
                    soft_functions);
    real_dialect.open_kernel(out, kernel, interface, fields);
}

/* The linker's --wrap asks for these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(vulkan_target_make) __real_vulkan_target_make, __wrap_vulkan_target_make;
__typeof__(vulkan_build) __real_vulkan_build, __wrap_vulkan_build;
__typeof__(vulkan_load) __real_vulkan_load, __wrap_vulkan_load;

void __wrap_vulkan_target_make(struct vulkan_target *out, struct vulkan_abilities abilities)
{
    abilities.has_subgroups = abilities.has_matrices[MATRICES_KHR] = false;
    abilities.has_matrices[MATRICES_NV] = true;
    __real_vulkan_target_make(out, abilities);
    memmove((void *)(out->spellings + 1), (void *)out->spellings,
            sizeof out->spellings - sizeof(void *));
    out->spellings[0] = soft_spellings;
    real_dialect = out->dialect;
    out->dialect.open_kernel = open_kernel;
}

weft_status __wrap_vulkan_build(struct backend_device *device, const struct plan *plan,
                                const char *source, struct binary *out)
{
    struct plan soft = *plan;
    soft.uses_subgroups = false;
    return __real_vulkan_build(device, &soft, source, out);
}

weft_status __wrap_vulkan_load(struct backend_device *device, const struct plan *plan,
                               const struct ir_kernel *kernel, const struct binary *binary,
                               struct backend_program **out)
{
    struct plan soft = *plan;
    soft.uses_subgroups = false;
    return __real_vulkan_load(device, &soft, kernel, binary, out);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
