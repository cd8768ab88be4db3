/* The memory that a body takes, and the refusal of a kernel that is too large for the device. */
#include "passes/passes.h"

struct array_list {
    VEC(struct ir_array *) arrays;
};

static struct array_list arrays_in(const struct ir_kernel *kernel, enum ir_space space)
{
    bool *is_accessed = NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->arrays.count);
    IR_WALK (node, &kernel->body->root)
        if (ir_is_access(node))
            is_accessed[node->array->id] = true;
    struct array_list list = {0};
    VEC_EACH (array, &kernel->arrays)
        if (is_accessed[(*array)->id] && (*array)->space == space)
            VEC_PUSH(kernel->scratch, &list.arrays, *array);
    return list;
}

static int64_t bytes_of(const struct ir_array *array)
{
    return array->count * scalar_table[array->type].size;
}

int64_t private_bytes(const struct ir_kernel *kernel)
{
    struct array_list list = arrays_in(kernel, SPACE_PRIVATE);
    int64_t bytes = 0;
    VEC_EACH (array, &list.arrays)
        bytes += bytes_of(*array);
    return bytes;
}

void check_private_memory(const struct ir_kernel *kernel)
{
    int64_t bytes = private_bytes(kernel);
    bool is_devices = kernel->target && kernel->target->max_private_bytes;
    int limit = is_devices ? kernel->target->max_private_bytes : MAX_PRIVATE_BYTES;
    if (bytes > limit)
        fail_at(kernel->arena, kernel->function->at,
                "each work-item of '%s' needs %lld bytes for its own arrays, but %s limit is %d; "
                "keep large arrays in a buffer",
                kernel->function->name, (long long)bytes, is_devices ? "this driver's" : "the",
                limit);
}

void lay_out_local_memory(struct ir_kernel *kernel, int alignment)
{
    struct array_list list = arrays_in(kernel, SPACE_LOCAL);
    alignment = alignment > VIEW_ALIGNMENT ? alignment : VIEW_ALIGNMENT;
    kernel->local_bytes = 0;
    VEC_EACH (array, &list.arrays) {
        (*array)->byte_offset = (kernel->local_bytes + alignment - 1) / alignment * alignment;
        kernel->local_bytes = (*array)->byte_offset + bytes_of(*array);
    }
}

void check_local_memory(struct ir_kernel *kernel)
{
    int64_t declared_bytes = kernel->local_bytes;
    const struct target *target = kernel->target;
    bool is_devices =
        target && target->max_local_bytes && target->max_local_bytes <= MAX_LOCAL_BYTES;
    int64_t limit = is_devices ? target->max_local_bytes : MAX_LOCAL_BYTES;
    lay_out_local_memory(kernel, 0);
    if (kernel->local_bytes <= limit)
        return;
    int64_t added = declared_bytes ? kernel->local_bytes - declared_bytes : 0;
    fail_at(kernel->arena, kernel->function->at,
            "'%s' needs %lld bytes of local memory, but %s limit is %lld%s; use smaller @localmem "
            "arrays%s",
            kernel->function->name, (long long)kernel->local_bytes,
            is_devices ? "this device's" : "the", (long long)limit,
            added > 0
                ? arena_format(kernel->scratch,
                               " (Weft adds %lld, for %scollectives and bounds checks)",
                               (long long)added, kernel->function->uses_tiles ? "tiles, " : "")
                : "",
            kernel->function->uses_tiles ? ", or smaller tiles" : "");
}

void check_group_limits(const struct ir_kernel *kernel)
{
    const struct target *target = kernel->target;
    int items = ir_group_items(kernel);
    if (target->max_group_items && items > target->max_group_items)
        fail_at(kernel->arena, kernel->function->at,
                "'%s' has groups of %d work-items, but this device's limit is %d; use a smaller "
                "@groupsize",
                kernel->function->name, items, target->max_group_items);
    int64_t bytes = items * private_bytes(kernel);
    if (target->group_stack_bytes && bytes > target->group_stack_bytes)
        fail_at(kernel->arena, kernel->function->at,
                "the work-items of a group of '%s' need %lld bytes for their own arrays, but this "
                "driver's limit is %d; use a smaller @groupsize, or keep large arrays in a buffer",
                kernel->function->name, (long long)bytes, target->group_stack_bytes);
}
