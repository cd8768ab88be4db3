#include "runtime/prebuilt.h"

#include "ir/plan_text.h"
#include "runtime/embedded.h"

/* Whether all that the code rests on is true of the launch. */
static bool suits(const struct facts *code, const struct facts *launch)
{
    for (int i = 0; i < MAX_KERNEL_PARAMS; i++)
        if (code->views[i].is_dense > launch->views[i].is_dense)
            return false;
    return code->range_rank == launch->range_rank &&
           code->range_is_declared <= launch->range_is_declared &&
           code->is_small <= launch->is_small && code->is_disjoint <= launch->is_disjoint;
}

struct loading {
    weft_device *device;
    const weft_prebuilt_ *code;
    struct variant *variant;
};

/* Leaves the variant without a program if the code does not suit it. */
static void load(struct arena *arena, void *context)
{
    const struct loading *loading = context;
    struct variant *variant = loading->variant;
    struct stored_plan *stored = plan_from_text(arena, embedded_text(arena, loading->code->plan));
    variant->plan = &stored->plan;
    if (suits(&stored->facts, &variant->facts) &&
        loading->device->backend->load_prebuilt(loading->code->function, &variant->program))
        arena_leave(arena);
}

weft_status prebuilt_add(struct instance *instance, weft_device *device, const struct facts *facts)
{
    for (const weft_prebuilt_ *code = instance->prebuilt;
         code->function && code->kernel == instance->prebuilt->kernel; code++) {
        struct variant *variant = variant_start(instance, device, facts);
        if (!variant)
            return error_status();
        weft_status status =
            arena_try(&variant->arena, load, &(struct loading){device, code, variant});
        if (variant->program)
            variant_append(instance, variant);
        else
            variants_free(variant, device);
        if (status)
            return status;
    }
    say(device->verbose, "took prebuilt code for %s", instance->info->name);
    return WEFT_OK;
}
