#include "runtime/device.h"

#include "runtime/current.h"
#include "runtime/embedded.h"
#include "runtime/formulas.h"
#include "runtime/module.h"
#include "runtime/process.h"
#include "runtime/ranks.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status device_check(const weft_device *device)
{
    return device ? process_check(device->generation) : null_handle("device");
}

void device_retain(weft_device *device)
{
    device->references++;
}

void device_release(weft_device *device)
{
    if (--device->references)
        return;
    kept_modules_free(device->kept_modules);
    kept_formulas_free(device->kept_formulas);
    if (device->copier)
        module_destroy(device->copier);
    if (device->algorithms)
        module_destroy(device->algorithms);
    stream_settle(&device->stream);
    stream_end(&device->stream);
    observer_free(device->observer);
    device->backend->close(device->native);
    pthread_mutex_destroy(&device->lock);
    order_free(device->order);
    free(device);
}

static weft_status settle_index(struct choice *choice, const struct local_rank *rank, bool verbose)
{
    const char *name = choice->row->name;
    int count;
    if (backend_check_present(choice->row) || choice->row->backend->count_devices(&count))
        return error_status();
    if (!choice->is_numbered && rank->variable) {
        choice->index = device_for_rank(choice->row, count, rank->number);
        say(verbose, "%s=%d picks %s:%d, of %d device%s", rank->variable, rank->number, name,
            choice->index, count, plural(count));
    }
    if (choice->index < count)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT, "there is no %s:%d: %s has %d device%s, numbered from 0",
                     name, choice->index, name, count, plural(count));
}

static void list_features(const struct device_info *info, char *out, size_t size)
{
    const struct target *target = info->target;
    const struct {
        const char *word;
        unsigned missing;
    } features[] = {
        {"f64", target->missing_types & SCALAR_SET(F64)},
        {"8bit", target->missing_types & (SCALAR_SET(I8) | SCALAR_SET(U8))},
        {"16bit", target->missing_types & (SCALAR_SET(I16) | SCALAR_SET(U16) | SCALARS_HALF)},
        {"atomic64", (target->missing_atomic_types | target->missing_local_atomic_types) &
                         (SCALAR_SET(I64) | SCALAR_SET(U64))},
        {info->features, !*info->features},
    };
    *out = '\0';
    for (int i = 0; i < COUNT_OF(features); i++) {
        size_t used = strlen(out);
        if (!features[i].missing)
            snprintf(out + used, size - used, "%s%s", used ? " " : "", features[i].word);
    }
}

static void describe(weft_device *device, const struct choice *choice)
{
    const struct target *target = device->info.target;
    list_features(&device->info, device->features, sizeof device->features);
    device->description = (weft_device_info){
        .size = sizeof(weft_device_info),
        .name = device->info.name,
        .backend = choice->row->name,
        .index = choice->index,
        .features = device->features,
        .is_gpu = device->info.is_gpu,
        .compute_units = device->info.compute_units,
        .memory_bytes = device->info.memory_bytes,
        .driver = device->info.driver,
        .max_buffer_bytes = device->info.max_buffer_bytes,
        .local_memory_bytes = target->max_local_bytes ? target->max_local_bytes : MAX_LOCAL_BYTES,
        .max_group_items = target->max_group_items ? target->max_group_items : MAX_GROUP_ITEMS,
    };
}

/* The files through which Linux's GPU drivers work. */
static bool may_have_gpu(void)
{
    glob_t found;
    int result = glob("/dev/{dri/*,nvidia*,nvgpu*,nvhost*,kfd,dxg,mali*,kgsl*,galcore,pvr*}",
                      GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    globfree(&found);
    return result != GLOB_NOMATCH;
}

/* The backend has opened the device, which this closes again if it fails. */
static weft_status finish_opening(weft_device *device, const struct choice *choice)
{
    const struct backend *backend = device->backend = choice->row->backend;
    struct backend_stream *own = NULL;
    describe(device, choice);
    weft_status status = choice->needs_gpu && !device->info.is_gpu
                             ? error_set(WEFT_ERROR_SYSTEM, "%s has no GPU", choice->row->name)
                             : backend->stream_new(device->native, &own);
    if (status)
        backend->close(device->native);
    else
        stream_start(&device->stream, device, own);
    return status;
}

static weft_status start(weft_device *device, struct choice *choice, const struct local_rank *rank)
{
    if (choice->needs_gpu && choice->row->has_software_drivers && !may_have_gpu())
        return error_set(WEFT_ERROR_SYSTEM, "/dev has no GPU's device file");
    if (settle_index(choice, rank, device->verbose) ||
        choice->row->backend->open(choice->index, &device->native, &device->info))
        return error_status();
    return finish_opening(device, choice);
}

static bool are_all_numbered(const struct choices *choices)
{
    for (int i = 0; i < choices->count; i++)
        if (!choices->items[i].is_numbered)
            return false;
    return true;
}

/* If none starts, the error gives every reason, one to a line. */
static weft_status start_first(weft_device *device, struct choices *choices)
{
    struct local_rank rank = {0};
    if (!are_all_numbered(choices) && local_rank_read(&rank))
        return error_status();
    struct saved_error reasons = {WEFT_OK};
    for (struct choice *choice = choices->items; choice < choices->items + choices->count;
         choice++) {
        reasons.status = start(device, choice, &rank);
        if (!reasons.status)
            return WEFT_OK;
        say(device->verbose, "passed over %s: %s", choice->row->name, error_message());
        size_t used = strlen(reasons.message);
        snprintf(reasons.message + used, sizeof reasons.message - used, "%s%s", used ? "\n" : "",
                 error_message());
    }
    return error_restore(&reasons);
}

static weft_status open_device(weft_device *device, const char *spec)
{
    const char *variable = spec ? NULL : environment_text("WEFT_BACKEND");
    const char *text = spec ? spec : variable ? variable : "auto";
    const char *origin = variable ? "WEFT_BACKEND=" : "";
    struct choices choices;
    if (choices_parse(text, &choices))
        return variable ? error_set(error_status(), "WEFT_BACKEND: %s", error_message())
                        : error_status();
    if (start_first(device, &choices))
        return error_status();
    say(device->verbose, "opened %s:%d (%s), the first that starts of %s%s",
        device->description.backend, device->description.index, device->info.name, origin, text);
    return WEFT_OK;
}

static void discard(weft_device *device)
{
    observer_free(device->observer);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* All that needs no backend. */
static weft_device *device_new(void)
{
    weft_device *device = host_allocate(sizeof *device);
    if (!device)
        return NULL;
    device->references = 1;
    device->generation = process_generation();
    device->verbose = environment_flag("WEFT_LOG", false);
    device->optimization = environment_optimization();
    pthread_mutex_init(&device->lock, NULL);
    if (!cache_configure(&device->cache, device->verbose) && !observer_new(&device->observer))
        return device;
    discard(device);
    return NULL;
}

weft_device *weft_open(const char *spec)
{
    struct saved_error before;
    error_save(&before);
    weft_device *device = device_new();
    if (!device)
        return NULL;
    if (open_device(device, spec)) {
        discard(device);
        return NULL;
    }
    error_restore(&before);
    return device;
}

static weft_status adopt(weft_device *device, const char *name, void *context, void *id)
{
    struct choice choice = {backend_find(name)};
    if (!choice.row || backend_check_present(choice.row))
        return error_status();
    const struct backend *backend = choice.row->backend;
    if (!backend->adopt)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_device_wrap: the %s backend cannot work in another's context; use "
                         "weft_open, and take its handles with weft_device_native",
                         choice.row->name);
    if (backend->adopt(context, id, &choice.index, &device->native, &device->info))
        return error_status();
    return finish_opening(device, &choice);
}

weft_device *weft_device_wrap(const char *backend, void *context, void *id)
{
    weft_device *device = device_new();
    if (!device || !adopt(device, backend, context, id))
        return device;
    discard(device);
    return NULL;
}

void weft_close(weft_device *device)
{
    if (!device || process_inherited(device->generation))
        return;
    current_forget_device(device);
    device_settle(device);
    device_release(device);
}

const char *weft_device_name(const weft_device *device)
{
    return device ? device->info.name : "";
}

const weft_device_info *weft_device_describe(const weft_device *device)
{
    return device ? &device->description : NULL;
}

weft_status weft_device_count(const char *backend, int *count)
{
    if (!count)
        return error_set(WEFT_ERROR_ARGUMENT, "weft_device_count: `count` is NULL");
    *count = 0;
    const struct backend_row *row = backend_find(backend);
    return row && !backend_check_present(row) ? row->backend->count_devices(count) : error_status();
}

struct capacity device_capacity(const weft_device *device)
{
    const struct device_info *info = &device->info;
    struct capacity usual = usual_capacity(info->target);
    bool emulates_gpu = info->target->model == TARGET_THREADS && !info->is_gpu;
    return (struct capacity){
        emulates_gpu ? 0 : info->compute_units,
        info->own_cache_bytes ? info->own_cache_bytes : usual.own_cache_bytes,
        info->shared_cache_bytes ? info->shared_cache_bytes : usual.shared_cache_bytes,
    };
}
