/* An open device. Its user's handle, and all that is made on it, each hold a count on it. */
#ifndef WEFT_RUNTIME_DEVICE_H
#define WEFT_RUNTIME_DEVICE_H

#include "runtime/backends.h"
#include "runtime/cache.h"
#include "runtime/order.h"
#include "runtime/stream.h"

struct weft_device {
    _Atomic long references;
    unsigned generation;
    const struct backend *backend;
    struct backend_device *native;
    struct device_info info;
    weft_device_info description;
    char features[192];
    bool verbose;
    enum optimization optimization;
    struct cache cache;
    weft_stream stream; /* its own */
    _Atomic unsigned variant_count;
    _Atomic uint64_t log_count;
    weft_module *copier, *algorithms; /* see library_module() */
    struct kept_module *_Atomic kept_modules;
    struct kept_formula *_Atomic kept_formulas;
    struct observer *observer; /* NULL unless a trace or a profiler is watching */
    _Atomic bool has_choices;  /* some thread has used another stream, or recorded */
    _Atomic bool is_lost;
    struct saved_error loss; /* written once, before that is set */

    pthread_mutex_t lock;       /* guards the rest; taken after any stream's */
    struct saved_error failure; /* of a stream that has been freed */
    struct order *_Atomic order;
    weft_stream *streams[MAX_STREAMS];
    _Atomic uint64_t other_slots; /* those of `streams` that are in use, as bits */
};

/* Fails if the device is NULL or inherited. */
weft_status device_check(const weft_device *device);
void device_retain(weft_device *device);
void device_release(weft_device *device);
/* As stream_settle(), for all of its streams. */
void device_settle(weft_device *device);

struct capacity device_capacity(const weft_device *device);

#endif
