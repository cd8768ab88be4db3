/* What the compiler needs to know of a Vulkan device, and how its GLSL is called. */
#ifndef WEFT_BACKENDS_VULKAN_TARGET_H
#define WEFT_BACKENDS_VULKAN_TARGET_H

#include "ir/target.h"

enum matrix_extension_name {
    MATRICES_KHR,
    MATRICES_NV,
    MATRIX_EXTENSIONS
};

/* What changes the code. Each must be enabled on the device if it is claimed here. Every device
 * needs bufferDeviceAddress, shaderInt64 and scalarBlockLayout. Sets are of scalar types. */
struct vulkan_abilities {
    /* f64: shaderFloat64. 8 and 16 bits: shaderInt8 or shaderInt16, with storageBuffer8BitAccess or
     * storageBuffer16BitAccess. The 16-bit floats need only what u16 does. */
    unsigned missing_types;
    bool has_int64_atomics;         /* shaderBufferInt64Atomics */
    unsigned float_add_types;       /* shaderBufferFloat32AtomicAdd, and the same for 64 */
    bool has_local_int64_atomics;   /* shaderSharedInt64Atomics */
    unsigned local_float_add_types; /* shaderSharedFloat32AtomicAdd, and the same for 64 */
    /* Shuffles and ballots, in subgroups that a pipeline can require to be full and of
     * SUBGROUP_ITEMS: subgroupSizeControl and computeFullSubgroups. */
    bool has_subgroups;
    /* Those subgroups multiply `half` blocks of 16 by 16 into floats: cooperativeMatrix, with
     * shaderFloat16 and the Vulkan memory model. With both, the code takes what shaderc has. */
    bool has_matrices[MATRIX_EXTENSIONS];
    unsigned keeps_nan_types; /* shaderSignedZeroInfNanPreserveFloat32 and 64 */
    /* shaderDenormPreserveFloat32 and 64, and shaderRoundingModeRTEFloat32 and 64, as far as the
     * device lets each width be set by itself. */
    unsigned keeps_subnormal_types, rounds_to_even_types;
    /* Vulkan promises none of these, and cannot be asked: they are known of the driver. */
    bool fuses_fma, divides_exactly;
    bool min_orders_zeros;  /* NMin and NMax take -0 to be below +0 */
    bool misrounds_doubles; /* to whole numbers */
    bool cancels_floats;    /* as in struct target */
    int loop_limit;         /* as in struct target */
    int max_private_bytes;  /* likewise */
    int64_t max_groups[3];
    int max_group_items, max_local_bytes, push_constant_bytes;
};

struct vulkan_target {
    struct target target;
    struct dialect dialect;
    const struct spelling *spellings[13];
    struct vulkan_abilities abilities;
};

/* `out` must not move afterwards.
 *
 * The code is a GLSL compute shader for Vulkan 1.2, whose entry is main, with no descriptors. Its
 * parameters are the 64-bit address of each buffer, then the argument block. Where
 * vulkan_pushes_directly(), they are the push constants. Otherwise the push constants are one
 * address, of a copy of them that is aligned to 8 bytes. */
void vulkan_target_make(struct vulkan_target *out, struct vulkan_abilities abilities);
const struct target *vulkan_default_target(void);

static inline bool vulkan_has_matrices(const struct vulkan_abilities *abilities)
{
    return abilities->has_matrices[MATRICES_KHR] || abilities->has_matrices[MATRICES_NV];
}

/* `buffer_count` counts the log too. */
static inline bool vulkan_pushes_directly(const struct vulkan_abilities *abilities,
                                          int buffer_count, int argument_bytes,
                                          bool has_narrow_arguments)
{
    return !has_narrow_arguments &&
           8 * buffer_count + argument_bytes <= abilities->push_constant_bytes;
}

#endif
