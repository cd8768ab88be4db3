/* An open device. Its user's handle, its modules and its storage each hold a count on it. */
#ifndef WEFT_RUNTIME_DEVICE_H
#define WEFT_RUNTIME_DEVICE_H

#include "runtime/backends.h"
#include "runtime/cache.h"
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
    struct stream stream;
    _Atomic unsigned variant_count;
    weft_module *copier, *algorithms; /* see library_module() */
};

/* Fails if the device is NULL or inherited. */
weft_status device_check(const weft_device *device);
void device_retain(weft_device *device);
void device_release(weft_device *device);

struct capacity device_capacity(const weft_device *device);

#endif
