/* Memory on a device: Weft's own, or the user's. */
#ifndef WEFT_RUNTIME_STORAGE_H
#define WEFT_RUNTIME_STORAGE_H

#include "runtime/backend.h"

struct storage {
    _Atomic long references;       /* of buffers, if it has any */
    struct backend_memory *memory; /* NULL if it is empty */
    struct locus locus;
    /* Queued work on it, once the device has several streams. Under the device's lock. */
    struct use *uses;
    int use_count, use_capacity;
    _Atomic bool is_exported; /* another library may have queued work on it */

    bool is_users, is_read_only;
    void (*release)(void *context);
    void *context;
};

/* Any zeroing is queued on the stream, and never recorded. */
weft_status storage_allocate(weft_stream *stream, int64_t bytes, bool zeroed, struct storage *out);
/* Ends it, without disturbing queued work. It takes no stream's lock unless it has a `release`. */
void storage_give_back(weft_device *device, struct storage *storage);

/* For one from malloc, which holds a count on its device. */
void storage_release(weft_device *device, struct storage *storage);

#endif
