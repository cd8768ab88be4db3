/* Emitting and explaining take a launch's first steps, and stop at text. */
#include "emit/emit.h"
#include "notation/program.h"
#include "passes/remarks.h"
#include "runtime/buffer.h"
#include "runtime/steps.h"
#include "runtime/variant.h"

#include <string.h>

struct emission {
    struct instance *instance;
    const weft_device *device;
    const struct backend *backend; /* NULL for Weft itself */
    const weft_shape *range;
    const weft_arg *args;
    bool explains;
    struct stepper stepper;
    VEC(const char *) texts; /* one for each launch */
    struct arena *arena;
    char *text;
};

static void describe_variant(struct arena *arena, struct emission *emission,
                             struct variant_request request)
{
    const struct ir_kernel *kernel = pipeline_run(arena, &request);
    const char *text = (emission->explains ? remarks_text : emit_source)(arena, kernel);
    if (request.child)
        text = arena_format(arena, "%sA generation's launches of %s\n%s",
                            emission->explains ? "" : "// ", request.child->kernel->name, text);
    VEC_PUSH(arena, &emission->texts, text);
}

static void describe_launch(struct arena *arena, void *context)
{
    struct emission *emission = context;
    const struct instance *instance = emission->instance;
    struct binding *binding = NEW(arena, struct binding);
    if (bind_launch(instance, NULL, emission->range, emission->args, binding))
        arena_leave(arena);
    if (instance->program) {
        if (steps_take(&emission->stepper, instance, emission->args, binding, NULL))
            arena_leave(arena);
        return;
    }
    struct variant_request request = {
        instance->signature,
        binding->facts,
        binding->is_empty ? NULL : binding->frame,
        emission->stepper.target,
        emission->stepper.optimization,
        emission->stepper.capacity,
        emission->explains,
    };
    request.family = instance->function->launches.count ? NEW(arena, struct family) : NULL;
    describe_variant(arena, emission, request);
    for (int kind = 0; request.family && kind < request.family->count; kind++)
        describe_variant(arena, emission, child_request(&request, kind));
}

static weft_status describe_stage(void *context, struct instance *stage, const weft_arg *args)
{
    struct emission *emission = context;
    emission->instance = stage;
    emission->args = args;
    return arena_try(emission->arena, describe_launch, emission);
}

static const char *launches_text(struct arena *arena, struct emission *emission)
{
    const weft_device *device = emission->device;
    bool is_own = device && device->backend == emission->backend;
    const struct target *target =
        is_own ? device->info.target : emission->backend->default_target();
    emission->stepper = (struct stepper){NULL,
                                         target,
                                         is_own ? device_capacity(device) : usual_capacity(target),
                                         device ? device->optimization : environment_optimization(),
                                         describe_stage,
                                         emission};
    emission->arena = arena;
    emission->args = bind_describe(arena, emission->instance, emission->args);
    describe_launch(arena, emission);
    struct text all = {arena};
    for (int i = 0; i < emission->texts.count; i++) {
        if (emission->texts.count > 1)
            text_format(&all, "%sLaunch %d of %d\n", emission->explains ? "" : "// ", i + 1,
                        emission->texts.count);
        text_add(&all, emission->texts.items[i]);
    }
    return text_string(&all);
}

static void emit(struct arena *arena, void *context)
{
    struct emission *emission = context;
    const struct instance *instance = emission->instance;
    if (!emission->backend && !instance->program)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "only an @einsum function is emitted as Weft; for %s, name a backend",
                   instance->info->name);
    const char *text =
        emission->backend ? launches_text(arena, emission) : program_text(arena, instance->program);
    emission->text = strdup(text);
    if (!emission->text)
        out_of_host_memory(strlen(text));
}

static char *compile_to_text(weft_kernel *kernel, bool explains, const char *backend,
                             const weft_shape *range, const weft_arg *args, int count)
{
    struct instance *instance = instance_for(kernel, args, count);
    bool is_weft = !explains && backend && !strcmp(backend, "weft");
    const struct backend_row *row = instance && !is_weft ? backend_find(backend) : NULL;
    if (!instance || (!row && !is_weft))
        return NULL;
    struct emission emission = {
        instance, kernel->module->device, row ? row->backend : NULL, range, args, explains};
    struct arena arena = {0};
    compiler_try(&arena, emit, &emission);
    arena_free(&arena);
    return emission.text;
}

char *weft_emit(weft_kernel *kernel, const char *backend, const weft_shape *range,
                const weft_arg *args, int count)
{
    return compile_to_text(kernel, false, backend, range, args, count);
}

char *weft_explain(weft_kernel *kernel, const char *backend, const weft_shape *range,
                   const weft_arg *args, int count)
{
    return compile_to_text(kernel, true, backend, range, args, count);
}
