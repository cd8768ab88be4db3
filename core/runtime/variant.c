#include "runtime/variant.h"

#include "emit/emit.h"
#include "passes/pipeline.h"
#include "runtime/bind.h"
#include "runtime/loss.h"
#include "runtime/prebuilt.h"

#include <stdlib.h>
#include <string.h>

/* Once this many rest on relations between sizes, the next rests on none, and serves all. That one
 * has no tiles, so launches with many items go on getting their own for longer. */
enum {
    MOST_FOR_SMALL_LAUNCHES = 32,
    MOST_FOR_LARGE_LAUNCHES = 512,
    FEWEST_LARGE_ITEMS = 4096
};

static int most_special_variants(const struct binding *binding)
{
    int64_t items = 1;
    for (int axis = 0; axis < binding->facts.range_rank; axis++)
        items *= binding->frame[FRAME_RANGE_LENGTH + axis];
    return items < FEWEST_LARGE_ITEMS ? MOST_FOR_SMALL_LAUNCHES : MOST_FOR_LARGE_LAUNCHES;
}

static bool has_facts(const struct variant *variant, const struct binding *binding)
{
    return !memcmp(&variant->facts, &binding->facts, sizeof binding->facts);
}

static const struct variant *find(const struct instance *instance, struct binding *binding,
                                  struct dispatch *dispatch)
{
    for (const struct variant *variant = instance->variants; variant; variant = variant->next) {
        binding->frame[FRAME_TAG] = variant->tag;
        bool is_too_general =
            variant->general_after && variant->general_after < most_special_variants(binding);
        if (has_facts(variant, binding) && !is_too_general &&
            plan_prepare(variant->plan, binding->frame, dispatch))
            return variant;
    }
    return NULL;
}

struct job {
    weft_device *device;
    struct variant_request request;
    struct variant *variant;
    const struct ir_kernel *kernel;
    const char *source;
    struct cache_key key;
    bool is_cached;
};

static weft_status load(const struct job *job, const struct binary *binary)
{
    weft_device *device = job->device;
    struct variant *variant = job->variant;
    return device->backend->load(device->native, variant->plan, job->kernel, binary,
                                 &variant->program);
}

static bool load_cached(const struct job *job)
{
    weft_device *device = job->device;
    struct binary binary;
    if (!cache_load(&device->cache, job->key, &binary))
        return false;
    struct saved_error before;
    error_save(&before);
    weft_status status = load(job, &binary);
    error_restore(&before);
    free(binary.bytes);
    return !status;
}

static weft_status build_and_load(const struct job *job)
{
    weft_device *device = job->device;
    const struct plan *plan = job->variant->plan;
    struct binary binary;
    weft_status status = device->backend->build(device->native, plan, job->source, &binary);
    if (status)
        return status;
    status = load(job, &binary);
    if (!status)
        cache_store(&device->cache, job->key, &binary);
    free(binary.bytes);
    return status;
}

static void keep_plan(struct arena *arena, void *context)
{
    struct job *job = context;
    job->variant->plan = plan_make(arena, job->kernel);
}

/* Tells whether the cache had it. */
static bool load_binary(struct arena *arena, struct job *job)
{
    weft_device *device = job->device;
    struct text build = {arena};
    if (device->backend->identify_build(device->native, job->variant->plan, &build))
        arena_leave(arena);
    job->key = cache_key(job->source, text_string(&build));
    bool is_cached = load_cached(job);
    if (!is_cached && build_and_load(job))
        arena_leave(arena);
    return is_cached;
}

static void compile(struct arena *arena, void *context)
{
    struct job *job = context;
    weft_device *device = job->device;
    struct variant *variant = job->variant;
    job->kernel = pipeline_run(arena, &job->request);
    if (arena_try(&variant->arena, keep_plan, job) || (!device->backend->build && load(job, NULL)))
        arena_leave(arena);
    if (device->backend->build)
        job->source = emit_source(arena, job->kernel);
}

static void finish(struct arena *arena, void *context)
{
    struct job *job = context;
    job->is_cached = load_binary(arena, job);
}

static weft_status run_job(struct job *job)
{
    const weft_device *device = job->device;
    const char *name = job->variant->kernel_name;
    struct arena scratch = {0};
    double start = trace_begin_compile(device, name);
    weft_status status = compiler_try(&scratch, compile, job);
    if (!status && job->source)
        status = neutral_try(&scratch, finish, job);
    arena_free(&scratch);
    trace_end_compile(device, name, job->is_cached, start);
    say(device->verbose && !status, "%s %s on %s, in %.1f ms",
        job->is_cached ? "cache hit for" : "compiled", name, device->description.backend,
        (host_seconds() - start) * 1e3);
    return status;
}

struct variant *variant_start(const struct instance *instance, weft_device *device,
                              const struct facts *facts)
{
    struct variant *variant = host_allocate(sizeof *variant);
    if (!variant)
        return NULL;
    variant->facts = *facts;
    variant->tag = device->variant_count++ % INT32_MAX + 1;
    variant->kernel_name = instance->info->name;
    return variant;
}

void variant_append(struct instance *instance, struct variant *variant)
{
    _Atomic(struct variant *) *end = &instance->variants;
    while (*end)
        end = &(*end)->next;
    *end = variant;
}

/* They are compiled with their parent, so that no launch fails half way for want of one. */
static weft_status add_children(const struct instance *instance, const struct job *parent)
{
    struct variant *last = NULL;
    for (int kind = 0; kind < parent->variant->family->count; kind++) {
        struct job job = {parent->device, child_request(&parent->request, kind)};
        job.variant = variant_start(instance, job.device, &job.request.facts);
        if (!job.variant)
            return error_status();
        job.variant->kernel_name = job.request.child->kernel->name;
        if (last)
            last->next = job.variant;
        else
            parent->variant->children = job.variant;
        last = job.variant;
        if (run_job(&job))
            return error_status();
    }
    return WEFT_OK;
}

static weft_status build_variant(const struct instance *instance, struct job *job)
{
    if (!instance->function->launches.count)
        return run_job(job);
    job->request.family = job->variant->family = host_allocate(sizeof(struct family));
    return !job->request.family || run_job(job) ? error_status() : add_children(instance, job);
}

static struct variant *variant_new(const struct instance *instance, weft_device *device,
                                   const struct facts *facts, const int64_t *frame)
{
    struct variant *variant = variant_start(instance, device, facts);
    if (!variant)
        return NULL;
    struct job job = {
        device,
        {instance->signature, *facts, frame, device->info.target, device->optimization,
         device_capacity(device)},
        variant,
    };
    if (!build_variant(instance, &job))
        return variant;
    variants_free(variant, device);
    return NULL;
}

static const struct variant *add(struct instance *instance, weft_device *device,
                                 struct binding *binding, struct dispatch *dispatch)
{
    int alike = 0;
    for (const struct variant *known = instance->variants; known; known = known->next)
        alike += has_facts(known, binding);
    bool is_general = alike >= most_special_variants(binding);
    struct variant *variant =
        variant_new(instance, device, &binding->facts, is_general ? NULL : binding->frame);
    if (!variant)
        return NULL;
    variant->general_after = is_general ? alike : 0;
    binding->frame[FRAME_TAG] = variant->tag;
    if (plan_prepare(variant->plan, binding->frame, dispatch)) {
        variant_append(instance, variant);
        return variant;
    }
    variants_free(variant, device);
    error_set(WEFT_ERROR_SYSTEM,
              "%s: the code made for this launch does not accept it, which is a "
              "bug in Weft; WEFT_OPTIMIZE=0 may avoid it",
              instance->info->name);
    return NULL;
}

/* Code made for the launch at hand is the quicker, so prebuilt code is only for want of a compiler
 * that works. */
static const struct variant *provide(struct instance *instance, weft_device *device,
                                     struct binding *binding, struct dispatch *dispatch)
{
    if (!instance->prebuilt)
        return add(instance, device, binding, dispatch);
    if (!device->info.lacks_compiler) {
        const struct variant *variant = add(instance, device, binding, dispatch);
        if (variant || error_status() != WEFT_ERROR_SYSTEM)
            return variant;
    }
    return prebuilt_add(instance, device, &binding->facts) ? NULL
                                                           : find(instance, binding, dispatch);
}

const struct variant *variant_for(struct instance *instance, weft_device *device,
                                  struct binding *binding, struct dispatch *dispatch)
{
    const struct variant *variant = find(instance, binding, dispatch);
    if (variant)
        return variant;
    pthread_mutex_lock(&instance->compiling);
    variant = find(instance, binding, dispatch);
    if (!variant && !loss_check(device))
        variant = provide(instance, device, binding, dispatch);
    pthread_mutex_unlock(&instance->compiling);
    return variant;
}

void variants_free(struct variant *list, weft_device *device)
{
    while (list) {
        struct variant *next = list->next;
        if (list->program)
            device->backend->unload(device->native, list->program);
        variants_free(list->children, device);
        free(list->family);
        arena_free(&list->arena);
        free(list);
        list = next;
    }
}
