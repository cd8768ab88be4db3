/* Asks a device for its features and limits, ranks the devices, and enables what was found. A
 * structure of an extension is chained into a query only if the device has that extension. */
#include "backends/vulkan/survey.h"

#include "backends/vulkan/matrices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_QUEUE_FAMILIES = 32,
    MAX_PUSHED_BYTES = 256,
    LLVMPIPE_LOOP_LIMIT = 65535,
    TYPES_8_BIT = SCALAR_SET(I8) | SCALAR_SET(U8),
    TYPES_16_BIT = SCALAR_SET(I16) | SCALAR_SET(U16) | SCALARS_HALF
};

struct extensions {
    VkExtensionProperties *items;
    uint32_t count;
};

/* Empty if they cannot be listed: Weft needs none of them. */
static struct extensions list_extensions(const struct vulkan_driver *vk, VkPhysicalDevice device)
{
    struct extensions list = {0};
    if (!vk->vkEnumerateDeviceExtensionProperties(device, NULL, &list.count, NULL))
        list.items = calloc(list.count + 1, sizeof *list.items);
    if (!list.items ||
        vk->vkEnumerateDeviceExtensionProperties(device, NULL, &list.count, list.items) < 0)
        list.count = 0;
    return list;
}

static void chain(void *head, void *link)
{
    VkBaseOutStructure *first = head;
    VkBaseOutStructure *added = link;
    /* As bytes, since the structures are of other types. */
    memcpy(&added->pNext, &first->pNext, sizeof link);
    memcpy(&first->pNext, &link, sizeof link);
}

static void chain_if_offered(void *head, void *link, struct extensions offered, const char *name)
{
    for (uint32_t i = 0; i < offered.count; i++) {
        if (!strcmp(offered.items[i].extensionName, name)) {
            chain(head, link);
            return;
        }
    }
}

static unsigned float_types(bool has_f32, bool has_f64)
{
    return (has_f32 ? SCALAR_SET(F32) : 0) | (has_f64 ? SCALAR_SET(F64) : 0);
}

static unsigned independent_types(VkShaderFloatControlsIndependence independence)
{
    return float_types(independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
                       independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
}

static void survey_features(const struct vulkan_driver *vk, struct extensions offered,
                            struct vulkan_survey *out)
{
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            &v12};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    chain_if_offered(&all, &atomics, offered, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    vk->vkGetPhysicalDeviceFeatures2(out->handle, &all);

    out->lack = !v12.bufferDeviceAddress    ? "the feature bufferDeviceAddress"
                : !all.features.shaderInt64 ? "the feature shaderInt64"
                : !v12.scalarBlockLayout    ? "the feature scalarBlockLayout"
                : !v12.timelineSemaphore    ? "the feature timelineSemaphore"
                                            : NULL;
    struct vulkan_abilities *abilities = &out->abilities;
    abilities->missing_types =
        (all.features.shaderFloat64 ? 0 : SCALAR_SET(F64)) |
        (v12.shaderInt8 && v12.storageBuffer8BitAccess ? 0 : TYPES_8_BIT) |
        (all.features.shaderInt16 && v11.storageBuffer16BitAccess ? 0 : TYPES_16_BIT);
    abilities->has_int64_atomics = v12.shaderBufferInt64Atomics;
    abilities->float_add_types =
        float_types(atomics.shaderBufferFloat32AtomicAdd, atomics.shaderBufferFloat64AtomicAdd) &
        ~abilities->missing_types;
    abilities->has_local_int64_atomics = v12.shaderSharedInt64Atomics;
    abilities->local_float_add_types =
        float_types(atomics.shaderSharedFloat32AtomicAdd, atomics.shaderSharedFloat64AtomicAdd) &
        ~abilities->missing_types;
}

static void note_arithmetic(const VkPhysicalDeviceVulkan12Properties *v12,
                            struct vulkan_abilities *out)
{
    unsigned present = ~out->missing_types;
    out->keeps_nan_types = present & float_types(v12->shaderSignedZeroInfNanPreserveFloat32,
                                                 v12->shaderSignedZeroInfNanPreserveFloat64);
    out->keeps_subnormal_types =
        present & independent_types(v12->denormBehaviorIndependence) &
        float_types(v12->shaderDenormPreserveFloat32, v12->shaderDenormPreserveFloat64);
    out->rounds_to_even_types =
        present & independent_types(v12->roundingModeIndependence) &
        float_types(v12->shaderRoundingModeRTEFloat32, v12->shaderRoundingModeRTEFloat64);
    bool is_llvmpipe = v12->driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    out->divides_exactly = is_llvmpipe;
    out->fuses_fma = !is_llvmpipe;
    /* Seen on a processor without AVX-512. */
    out->misrounds_doubles = is_llvmpipe;
    /* Mesa's drivers share lavapipe's optimizer. Only NVIDIA's is known not to. */
    out->cancels_floats = v12->driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    out->min_orders_zeros = v12->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    /* Recent versions have no such limit, and there the kernel's test never fires. */
    out->loop_limit = is_llvmpipe ? LLVMPIPE_LOOP_LIMIT : 0;
    /* NVIDIA's builds 15,600 bytes, and fails on 16,000 without saying why. */
    out->max_private_bytes = v12->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? 15 << 10 : 0;
}

static int at_most(uint32_t value, uint32_t limit)
{
    return (int)(value < limit ? value : limit);
}

static void note_limits(const VkPhysicalDeviceLimits *limits, struct vulkan_abilities *out)
{
    for (int axis = 0; axis < 3; axis++)
        out->max_groups[axis] = at_most(limits->maxComputeWorkGroupCount[axis], INT32_MAX);
    int most_items = at_most(limits->maxComputeWorkGroupInvocations, MAX_GROUP_ITEMS);
    out->max_group_items = at_most(limits->maxComputeWorkGroupSize[0], (uint32_t)most_items);
    out->max_local_bytes = at_most(limits->maxComputeSharedMemorySize, MAX_LOCAL_BYTES);
    out->push_constant_bytes = at_most(limits->maxPushConstantsSize, MAX_PUSHED_BYTES);
}

static void survey_properties(const struct vulkan_driver *vk, struct extensions offered,
                              struct vulkan_survey *out)
{
    VkPhysicalDeviceMaintenance4Properties buffers = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, .maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
    VkPhysicalDeviceVulkan12Properties v12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties v11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v12};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
    chain_if_offered(&all, &buffers, offered, VK_KHR_MAINTENANCE_4_EXTENSION_NAME);
    chain_if_offered(&all, &nvidia, offered, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
    chain_if_offered(&all, &amd, offered, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME);
    vk->vkGetPhysicalDeviceProperties2(out->handle, &all);

    note_arithmetic(&v12, &out->abilities);
    note_limits(&out->properties.limits, &out->abilities);
    const char *version = v12.driverInfo + (strncmp(v12.driverInfo, "Mesa ", 5) ? 0 : 5);
    (void)snprintf(out->driver, sizeof out->driver, "%.127s %.127s", v12.driverName, version);
    out->destroying_may_hang = v12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    out->max_block_bytes = v11.maxMemoryAllocationSize < buffers.maxBufferSize
                               ? v11.maxMemoryAllocationSize
                               : buffers.maxBufferSize;
    /* Only these vendors tell. */
    long units = out->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                     ? sysconf(_SC_NPROCESSORS_ONLN)
                     : (long)nvidia.shaderSMCount + amd.activeComputeUnitCount;
    out->compute_units = units > 0 ? (int)units : 1;
}

static bool has_subgroups(const struct vulkan_driver *vk, struct extensions offered,
                          const struct vulkan_survey *survey)
{
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT control = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    chain_if_offered(&features, &control, offered, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    vk->vkGetPhysicalDeviceFeatures2(survey->handle, &features);
    if (!control.subgroupSizeControl || !control.computeFullSubgroups)
        return false;

    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
    VkPhysicalDeviceSubgroupProperties subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &sizes};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vk->vkGetPhysicalDeviceProperties2(survey->handle, &all);
    VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                    VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    return (subgroups.supportedOperations & needed) == needed &&
           (subgroups.supportedStages & sizes.requiredSubgroupSizeStages &
            VK_SHADER_STAGE_COMPUTE_BIT) &&
           sizes.minSubgroupSize <= SUBGROUP_ITEMS && SUBGROUP_ITEMS <= sizes.maxSubgroupSize &&
           sizes.maxComputeWorkgroupSubgroups >=
               (uint32_t)survey->abilities.max_group_items / SUBGROUP_ITEMS;
}

static bool has_matrices(const struct vulkan_driver *vk, struct extensions offered,
                         const struct vulkan_survey *survey, enum matrix_extension_name extension)
{
    VkPhysicalDeviceCooperativeMatrixFeaturesNV matrices = {matrix_extensions[extension].features};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v12};
    chain_if_offered(&all, &matrices, offered, matrix_extensions[extension].name);
    vk->vkGetPhysicalDeviceFeatures2(survey->handle, &all);
    return survey->abilities.has_subgroups && matrices.cooperativeMatrix && v12.shaderFloat16 &&
           v12.vulkanMemoryModel && v12.vulkanMemoryModelDeviceScope &&
           vulkan_multiplies_blocks(vk, survey->handle, extension);
}

/* A queue that computes can also copy and fill. */
static bool find_queue_family(const struct vulkan_driver *vk, struct vulkan_survey *out)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vk->vkGetPhysicalDeviceQueueFamilyProperties(out->handle, &count, families);
    for (out->queue_family = 0; out->queue_family < count; out->queue_family++) {
        const VkQueueFamilyProperties *family = &families[out->queue_family];
        out->queue_count = (uint32_t)at_most(family->queueCount, MAX_QUEUES);
        out->timestamp_bits = family->timestampValidBits;
        if (family->queueFlags & VK_QUEUE_COMPUTE_BIT)
            return true;
    }
    return false;
}

static void survey_device(const struct vulkan_driver *vk, int index, struct vulkan_survey *out)
{
    *out = (struct vulkan_survey){vk->devices[index], "Vulkan 1.2"};
    vk->vkGetPhysicalDeviceProperties(out->handle, &out->properties);
    if (out->properties.apiVersion < VK_API_VERSION_1_2)
        return;
    struct extensions offered = list_extensions(vk, out->handle);
    survey_features(vk, offered, out);
    survey_properties(vk, offered, out);
    out->abilities.has_subgroups = has_subgroups(vk, offered, out);
    for (enum matrix_extension_name i = MATRICES_KHR; i < MATRIX_EXTENSIONS; i++)
        out->abilities.has_matrices[i] = has_matrices(vk, offered, out, i);
    free(offered.items);
    vk->vkGetPhysicalDeviceMemoryProperties(out->handle, &out->memory);
    if (!find_queue_family(vk, out))
        out->lack = "a compute queue";
}

/* Less is better. A device that Weft cannot use comes last, whatever its kind. */
static int demerit(const struct vulkan_survey *survey)
{
    static const VkPhysicalDeviceType kinds[] = {
        VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_CPU};
    int place = 0;
    while (place < COUNT_OF(kinds) && kinds[place] != survey->properties.deviceType)
        place++;
    return survey->lack ? COUNT_OF(kinds) + 1 + place : place;
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

void vulkan_survey_ranked(const struct vulkan_driver *driver, int rank, struct vulkan_survey *out)
{
    int keys[VULKAN_MAX_DEVICES];
    for (int i = 0; i < driver->device_count; i++) {
        survey_device(driver, i, out);
        keys[i] = demerit(out) * VULKAN_MAX_DEVICES + i;
    }
    qsort(keys, (size_t)driver->device_count, sizeof *keys, compare_numbers);
    survey_device(driver, keys[rank] % VULKAN_MAX_DEVICES, out);
}

VkResult vulkan_survey_enable(const struct vulkan_driver *driver,
                              const struct vulkan_survey *survey, VkDevice *out)
{
    const struct vulkan_abilities *abilities = &survey->abilities;
    unsigned types = ~abilities->missing_types;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        .shaderBufferFloat32AtomicAdd = scalar_in(SCALAR_F32, abilities->float_add_types),
        .shaderBufferFloat64AtomicAdd = scalar_in(SCALAR_F64, abilities->float_add_types),
        .shaderSharedFloat32AtomicAdd = scalar_in(SCALAR_F32, abilities->local_float_add_types),
        .shaderSharedFloat64AtomicAdd = scalar_in(SCALAR_F64, abilities->local_float_add_types),
    };
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
        .subgroupSizeControl = true, .computeFullSubgroups = true};
    VkPhysicalDeviceVulkan12Features v12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .storageBuffer8BitAccess = scalar_in(SCALAR_U8, types),
        .shaderBufferInt64Atomics = abilities->has_int64_atomics,
        .shaderSharedInt64Atomics = abilities->has_local_int64_atomics,
        .shaderInt8 = scalar_in(SCALAR_U8, types),
        .shaderFloat16 = vulkan_has_matrices(abilities),
        .vulkanMemoryModel = vulkan_has_matrices(abilities),
        .vulkanMemoryModelDeviceScope = vulkan_has_matrices(abilities),
        .scalarBlockLayout = true,
        .timelineSemaphore = true,
        .bufferDeviceAddress = true,
    };
    VkPhysicalDeviceVulkan11Features v11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12,
        .storageBuffer16BitAccess = scalar_in(SCALAR_U16, types)};
    VkPhysicalDeviceFeatures v10 = {.shaderFloat64 = scalar_in(SCALAR_F64, types),
                                    .shaderInt64 = true,
                                    .shaderInt16 = scalar_in(SCALAR_U16, types)};
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = survey->queue_family,
        .queueCount = survey->queue_count, .pQueuePriorities = (float[MAX_QUEUES]){1, 1, 1, 1}};
    const char *extensions[2 + MATRIX_EXTENSIONS];
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        &v11,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &v10,
    };
    if (abilities->float_add_types | abilities->local_float_add_types) {
        chain(&v12, &atomics);
        extensions[info.enabledExtensionCount++] = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
    }
    if (abilities->has_subgroups) {
        chain(&v12, &subgroups);
        extensions[info.enabledExtensionCount++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    }
    VkPhysicalDeviceCooperativeMatrixFeaturesNV matrices[MATRIX_EXTENSIONS];
    for (int i = 0; i < MATRIX_EXTENSIONS; i++) {
        if (!abilities->has_matrices[i])
            continue;
        matrices[i] = (VkPhysicalDeviceCooperativeMatrixFeaturesNV){matrix_extensions[i].features,
                                                                    .cooperativeMatrix = true};
        chain(&v12, &matrices[i]);
        extensions[info.enabledExtensionCount++] = matrix_extensions[i].name;
    }
    return driver->vkCreateDevice(survey->handle, &info, NULL, out);
}
