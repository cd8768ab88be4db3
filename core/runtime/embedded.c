/* Each file that includes a generated header has its own copy of the source, so modules are known
 * by a hash of it. A device's list only grows, and so is read without a lock. */
#include "runtime/embedded.h"

#include "runtime/buffer.h"
#include "runtime/instance.h"
#include "runtime/types.h"

#include <stdatomic.h>
#include <stdlib.h>

struct kept_module {
    struct kept_module *older;
    uint64_t identity;
    const weft_prebuilt_ *prebuilt; /* differs for a library that has been loaded again */
    weft_module *module;
    weft_kernel *kernels[];
};

const char *embedded_text(struct arena *arena, const char *const *pieces)
{
    struct text text = {arena};
    for (; *pieces; pieces++)
        text_add(&text, *pieces);
    return text_string(&text);
}

struct parsing {
    weft_device *device;
    const weft_embedded_ *embedded;
    weft_module *module;
};

static void parse(struct arena *arena, void *context)
{
    struct parsing *parsing = context;
    const weft_embedded_ *embedded = parsing->embedded;
    if (embedded->format > WEFT_EMBEDDED_FORMAT_)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "this header was made by a later Weft than this library, which is %s",
                   weft_version());
    parsing->module =
        module_parse(parsing->device, embedded->name, embedded_text(arena, embedded->source),
                     &(struct preprocess_options){embedded->defines});
}

static weft_module *module_of(weft_device *device, const weft_embedded_ *embedded)
{
    struct parsing parsing = {device, embedded};
    struct arena arena = {0};
    arena_try(&arena, parse, &parsing);
    arena_free(&arena);
    return parsing.module;
}

void kept_modules_free(struct kept_module *list)
{
    for (struct kept_module *older; list; list = older) {
        older = list->older;
        if (list->module)
            module_destroy(list->module);
        free(list);
    }
}

static weft_kernel *kernel_of(weft_module *module, const weft_embedded_ *embedded, int index)
{
    weft_kernel *kernel = weft_kernel_get(module, embedded->kernels[index]);
    if (!kernel || !embedded->prebuilt || !module->device->backend->load_prebuilt)
        return kernel;
    struct instance *instance = module_instantiate(kernel);
    if (!instance || !instance_can_be_prebuilt(instance))
        return instance ? kernel : NULL;
    for (instance->prebuilt = embedded->prebuilt; instance->prebuilt->kernel != index;)
        instance->prebuilt++;
    return kernel;
}

static struct kept_module *keep_module(weft_device *device, const weft_embedded_ *embedded)
{
    int count = 0;
    while (embedded->kernels[count])
        count++;
    struct kept_module *kept = host_allocate(sizeof *kept + (size_t)count * sizeof(weft_kernel *));
    if (!kept)
        return NULL;
    *kept = (struct kept_module){NULL, embedded->identity, embedded->prebuilt,
                                 module_of(device, embedded)};
    for (int i = 0; i < count; i++) {
        kept->kernels[i] = kernel_of(kept->module, embedded, i);
        if (!kept->kernels[i]) {
            kept_modules_free(kept);
            return NULL;
        }
    }
    /* If two threads make one at once, both stay. */
    kept->older = device->kept_modules;
    while (!atomic_compare_exchange_weak(&device->kept_modules, &kept->older, kept))
        continue;
    return kept;
}

weft_kernel *weft_embedded_kernel_(weft_device *device, const weft_embedded_ *embedded, int index)
{
    if (device_check(device))
        return NULL;
    const struct kept_module *kept = device->kept_modules;
    while (kept && (kept->identity != embedded->identity || kept->prebuilt != embedded->prebuilt))
        kept = kept->older;
    kept = kept ? kept : keep_module(device, embedded);
    return kept ? kept->kernels[index] : NULL;
}

weft_type weft_embedded_type_(const weft_embedded_ *embedded, const char *name, size_t size,
                              weft_type *known)
{
    weft_type type = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    weft_module *module = type ? NULL : module_of(NULL, embedded);
    if (!module)
        return type;
    type = weft_type_get(module, name, size);
    module_destroy(module);
    __atomic_store_n(known, type, __ATOMIC_RELEASE);
    return type;
}

bool weft_buffer_is_(const weft_buffer *buffer, weft_type type, int rank, bool is_writable)
{
    if (buffer_check(buffer) || (!type && null_handle("type")))
        return false;
    if (layout_of(buffer->type) == layout_of(type) && buffer->shape.rank == rank)
        return !is_writable || !buffer_check_writable(buffer, "a writable handle's buffer");
    error_set(WEFT_ERROR_ARGUMENT,
              "a handle for %s with rank %d was given a buffer of %s with shape %s",
              weft_type_name(type), rank, weft_type_name(buffer->type), SHAPE_TEXT(&buffer->shape));
    return false;
}
