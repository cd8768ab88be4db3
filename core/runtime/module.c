#include "runtime/module.h"

#include "lang/source.h"
#include "notation/program.h"
#include "passes/pipeline.h"
#include "runtime/instance.h"
#include "runtime/refusals.h"
#include "runtime/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

weft_status module_try(weft_module *module, void (*work)(struct arena *, void *), void *context)
{
    pthread_mutex_lock(&module->lock);
    weft_status status = compiler_try(&module->arena, work, context);
    pthread_mutex_unlock(&module->lock);
    return status;
}

weft_status module_check(const weft_module *module)
{
    return module ? process_check(module->generation) : null_handle("module");
}

static struct definition define(struct arena *arena, const struct kernel_info *info)
{
    struct definition definition = {info, NEW_ARRAY(arena, weft_param, info->param_count),
                                    NEW_ARRAY(arena, weft_generic, info->generic_count)};
    for (int i = 0; i < info->param_count; i++) {
        const struct param_info *param = &info->params[i];
        definition.params[i] = (weft_param){
            .size = sizeof(weft_param),
            .name = param->name,
            .type = param->type_text,
            .is_buffer = param->is_view,
            .is_writable = param->is_view && !param->read_only,
            .rank = param->is_view ? param->rank : 0,
        };
        memcpy(definition.params[i].extents, param->extent_text, sizeof param->extent_text);
    }
    for (int i = 0; i < info->generic_count; i++) {
        const struct generic_info *generic = &info->generics[i];
        definition.generics[i] = (weft_generic){sizeof(weft_generic), generic->name,
                                                generic->is_type, generic->has_default};
    }
    return definition;
}

static void define_kernels(struct arena *arena, weft_module *module)
{
    int count = unit_kernel_count(module->unit);
    module->definitions = NEW_ARRAY(arena, struct definition, count);
    for (int i = 0; i < count; i++)
        module->definitions[i] = define(arena, unit_kernel(module->unit, i));
}

static void check_inlined(struct arena *arena, void *context)
{
    const struct instance *instance = context;
    if (!instance->program)
        pipeline_check(arena, instance->signature);
    for (int i = 0; instance->program && i < instance->program->steps.count; i++) {
        int stage = instance->program->steps.items[i].stages[STAGE_WHOLE][TEAM_OF_ONE];
        pipeline_check(arena, instance->stages[stage]->signature);
    }
}

struct instantiation {
    const weft_kernel *kernel;
    struct instance *instance;
};

static void check_kernel(struct arena *arena, void *context)
{
    struct instantiation *made = context;
    const weft_kernel *kernel = made->kernel;
    made->instance = instance_make(arena, kernel->module, kernel->definition, kernel->given);
    struct arena scratch = {0};
    weft_status status = arena_try(&scratch, check_inlined, made->instance);
    arena_free(&scratch);
    if (status)
        arena_leave(arena);
}

struct instance *module_instantiate(weft_kernel *kernel)
{
    struct instantiation made = {kernel};
    return !kernel || module_try(kernel->module, check_kernel, &made) ? NULL : made.instance;
}

struct origin {
    weft_module *module;
    const char *name;
    const char *text; /* NULL to read the file `name` */
    struct preprocess_options options;
    const struct unit *user; /* that a library is joined to */
};

static struct source_file find_source(struct arena *arena, const struct origin *origin)
{
    if (origin->text)
        return (struct source_file){origin->name, origin->text, strlen(origin->text)};
    struct source_file file = source_read(arena, origin->name, (struct location){0});
    if (!file.bytes)
        arena_fail(arena, WEFT_ERROR_SYSTEM, "cannot read %s: there is no such file", origin->name);
    return file;
}

static void check_native(struct arena *arena, const struct native_body *native)
{
    struct text known = {arena};
    for (int i = 0; weft_backend_name(i); i++) {
        const struct dialect *dialect =
            backend_find(weft_backend_name(i))->backend->default_target()->dialect;
        if (dialect && !strcmp(dialect->name, native->backend))
            return;
        if (dialect)
            text_format(&known, "%s%s", known.length ? ", " : "", dialect->name);
    }
    fail_at(arena, native->at, "no backend named '%s' takes a native body; those that do are %s",
            native->backend, text_string(&known));
}

static void parse_source(struct arena *arena, void *context)
{
    const struct origin *origin = context;
    weft_module *module = origin->module;
    struct source_file file = find_source(arena, origin);
    module->unit = unit_parse(arena, origin->name, file.bytes, file.length, &origin->options);
    for (int i = 0; unit_native(module->unit, i); i++)
        check_native(arena, unit_native(module->unit, i));
    unit_check(arena, module->unit);
    define_kernels(arena, module);
    for (int i = 0; i < unit_kernel_count(module->unit); i++)
        if (!module->definitions[i].info->generic_count)
            check_kernel(arena,
                         &(struct instantiation){&(weft_kernel){module, &module->definitions[i]}});
}

static void parse_library(struct arena *arena, void *context)
{
    const struct origin *origin = context;
    origin->module->joint = origin->text;
    origin->module->unit = origin->user
                               ? unit_parse_joined(arena, origin->name, origin->user, origin->text)
                               : unit_parse_library(arena, origin->name);
    define_kernels(arena, origin->module);
}

static weft_module *module_new(weft_device *device, void (*parse)(struct arena *, void *),
                               struct origin *origin)
{
    weft_module *module = origin->module = host_allocate(sizeof *module);
    if (!module)
        return NULL;
    module->generation = process_generation();
    pthread_mutex_init(&module->lock, NULL);
    if (module_try(module, parse, origin)) {
        module_destroy(module);
        return NULL;
    }
    module->device = device;
    return module;
}

weft_module *library_module(weft_device *device, weft_module **place, const char *path)
{
    weft_module *known = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    weft_module *made = module_new(device, parse_library, &(struct origin){.name = path});
    if (!made ||
        __atomic_compare_exchange_n(place, &known, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return made;
    module_destroy(made);
    return known;
}

weft_module *module_joined(weft_module *user, const char *path, const char *joint)
{
    weft_module **place = &user->joined;
    while (*place && strcmp((*place)->joint, joint) != 0)
        place = &(*place)->joined;
    if (*place)
        return *place;
    *place = module_new(user->device, parse_library,
                        &(struct origin){.name = path, .text = joint, .user = user->unit});
    if (*place)
        (*place)->owner = user;
    return *place;
}

weft_status module_read_options(const weft_options *given, struct preprocess_options *out)
{
    if (!given)
        return WEFT_OK;
    if (check_struct_size(&given->size, sizeof *given, "weft_options"))
        return error_status();
    *out = (struct preprocess_options){given->defines, given->include_dirs};
    return WEFT_OK;
}

weft_module *module_parse(weft_device *device, const char *name, const char *text,
                          const struct preprocess_options *options)
{
    return module_new(device, parse_source, &(struct origin){NULL, name, text, *options});
}

static weft_module *module_from_source(weft_device *device, const char *name, const char *text,
                                       const weft_options *options)
{
    struct preprocess_options settings = {0};
    if (module_read_options(options, &settings))
        return NULL;
    weft_module *module = module_parse(device, name, text, &settings);
    if (!module)
        return NULL;
    module->owner = module;
    module->references = 1;
    if (device)
        device_retain(device);
    return module;
}

static weft_status check_text(const char *text, const char *what)
{
    return text ? WEFT_OK : error_set(WEFT_ERROR_ARGUMENT, "the %s is NULL", what);
}

weft_module *weft_compile(weft_device *device, const char *name, const char *source,
                          const weft_options *options)
{
    if (device_check(device) || check_text(source, "source"))
        return NULL;
    return module_from_source(device, name ? name : "<source>", source, options);
}

weft_module *weft_load(weft_device *device, const char *path, const weft_options *options)
{
    if (device_check(device) || check_text(path, "path"))
        return NULL;
    return module_from_source(device, path, NULL, options);
}

weft_module *weft_check(const char *name, const char *source, const weft_options *options)
{
    if (check_text(source, "source"))
        return NULL;
    return module_from_source(NULL, name ? name : "<source>", source, options);
}

weft_module *weft_check_file(const char *path, const weft_options *options)
{
    return check_text(path, "path") ? NULL : module_from_source(NULL, path, NULL, options);
}

void module_destroy(weft_module *module)
{
    if (module->joined)
        module_destroy(module->joined);
    if (module->device)
        device_settle(module->device);
    for (struct instance *instance = module->instances; instance; instance = instance->older)
        instance_destroy(instance, module->device);
    arena_free(&module->arena);
    pthread_mutex_destroy(&module->lock);
    free(module);
}

void module_retain(weft_module *module)
{
    if (module->owner)
        module->owner->references++;
}

void module_release(weft_module *module)
{
    if (!module->owner || --module->owner->references)
        return;
    weft_device *device = module->device;
    module_destroy(module->owner);
    if (device)
        device_release(device);
}

void weft_module_free(weft_module *module)
{
    if (module && !process_inherited(module->generation))
        module_release(module);
}

const char *weft_module_kernel_name(const weft_module *module, int index)
{
    if (!module || index < 0 || index >= unit_kernel_count(module->unit))
        return NULL;
    return module->definitions[index].info->name;
}

struct lookup {
    weft_module *module;
    const char *text;
    weft_kernel *kernel;
    const struct type *type;
};

/* A derivative's is made at first need. */
static struct definition *definition_of(struct arena *arena, weft_module *module,
                                        const struct kernel_info *info)
{
    for (int i = 0; i < unit_kernel_count(module->unit); i++)
        if (module->definitions[i].info == info)
            return &module->definitions[i];
    struct definition made = define(arena, info);
    return arena_copy(arena, &made, sizeof made);
}

static void find_kernel(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    weft_module *module = lookup->module;
    weft_kernel kernel = {module};
    const struct kernel_info *info =
        unit_find_kernel(arena, module->unit, lookup->text, kernel.given);
    kernel.definition = definition_of(arena, module, info);
    lookup->kernel = arena_copy(arena, &kernel, sizeof kernel);
    map_put(arena, &module->kernels, lookup->text, strlen(lookup->text), lookup->kernel);
}

weft_kernel *weft_kernel_get(weft_module *module, const char *name)
{
    if (module_check(module) || check_text(name, "kernel's name"))
        return NULL;
    pthread_mutex_lock(&module->lock);
    struct lookup lookup = {module, name, map_get(&module->kernels, name, strlen(name))};
    if (!lookup.kernel && module_ask_locked(module, find_kernel, &lookup, name, strlen(name)))
        lookup.kernel = NULL;
    pthread_mutex_unlock(&module->lock);
    return lookup.kernel;
}

const weft_param *weft_kernel_param(const weft_kernel *kernel, int index)
{
    if (!kernel || index < 0 || index >= kernel->definition->info->param_count)
        return NULL;
    return &kernel->definition->params[index];
}

const weft_generic *weft_kernel_generic(const weft_kernel *kernel, int index)
{
    if (!kernel || index < 0 || index >= kernel->definition->info->generic_count)
        return NULL;
    return &kernel->definition->generics[index];
}

static void find_type(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    const struct type *type = unit_find_type(arena, lookup->module->unit, lookup->text);
    if (type->kind != TYPE_SCALAR && type->kind != TYPE_STRUCT)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "%s is no element type; name a scalar or a struct, and put any extents in the "
                   "buffer's shape",
                   NAME_OF(type));
    lookup->type = type;
}

weft_type weft_type_get(weft_module *module, const char *name, size_t size)
{
    struct lookup lookup = {module, name};
    if (module_check(module) || check_text(name, "type's name") ||
        module_ask(module, find_type, &lookup, name, strlen(name)))
        return NULL;
    if (!size || size == (size_t)lookup.type->size)
        return handle_of(lookup.type);
    error_set(WEFT_ERROR_ARGUMENT,
              "%s takes %" PRId64 " bytes in the module, but %zu on the host; give both the same "
              "members in the same order",
              name, lookup.type->size, size);
    return NULL;
}
