#include "runtime/refusals.h"

#include "runtime/process.h"

#include <string.h>

struct refusal {
    const struct refusal *next; /* with the same key */
    void (*work)(struct arena *, void *);
    weft_status status;
    const char *message;
};

struct question {
    struct map *refusals;
    void (*work)(struct arena *, void *);
    const void *key;
    size_t size;
};

static void keep_refusal(struct arena *arena, void *context)
{
    const struct question *q = context;
    struct refusal refusal = {map_get(q->refusals, q->key, q->size), q->work, error_status(),
                              arena_string(arena, error_message(), strlen(error_message()))};
    map_put(arena, q->refusals, q->key, q->size, arena_copy(arena, &refusal, sizeof refusal));
}

weft_status module_ask_locked(weft_module *module, void (*work)(struct arena *, void *),
                              void *context, const void *key, size_t size)
{
    for (const struct refusal *old = map_get(&module->refusals, key, size); old; old = old->next)
        if (old->work == work)
            return error_set(old->status, "%s", old->message);
    weft_status status = compiler_try(&module->arena, work, context);
    if (status != WEFT_ERROR_ARGUMENT && status != WEFT_ERROR_SOURCE)
        return status;
    arena_try(&module->arena, keep_refusal, &(struct question){&module->refusals, work, key, size});
    return error_status();
}

weft_status module_ask(weft_module *module, void (*work)(struct arena *, void *), void *context,
                       const void *key, size_t size)
{
    pthread_mutex_lock(&module->lock);
    weft_status status = module_ask_locked(module, work, context, key, size);
    pthread_mutex_unlock(&module->lock);
    return status;
}
