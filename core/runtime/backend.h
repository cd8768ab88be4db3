/* What a backend supplies. The runtime has checked every argument before it calls one. Calls may
 * come from any thread; those on one stream come one at a time. A call that fails has called
 * error_set(). */
#ifndef WEFT_RUNTIME_BACKEND_H
#define WEFT_RUNTIME_BACKEND_H

#include "ir/plan.h"
#include "ir/target.h"

/* Each backend completes these for itself, in its own folder. */
struct backend_device;
struct backend_stream;
struct backend_memory;
struct backend_program;

struct device_info {
    char name[128];
    /* Words with spaces between: "avx512". The runtime adds those that follow from the target. */
    char features[128];
    bool is_gpu;
    int64_t memory_bytes;
    char driver[128]; /* its name and version */
    int64_t max_buffer_bytes;
    int compute_units;                           /* threads of a CPU, multiprocessors of a GPU */
    int64_t own_cache_bytes, shared_cache_bytes; /* as in struct capacity; 0 if unknown */
    const struct target *target;                 /* which also has the limits on a group */
};

struct address {
    struct backend_memory *memory;
    int64_t offset; /* in bytes */
};

/* From malloc. */
struct binary {
    void *bytes;
    size_t size;
};

struct backend {
    /* The target to emit for when no device is open. Needs no driver. */
    const struct target *(*default_target)(void);
    /* Starts the driver. Fails, saying what to install, if there is none or it has no device.
     * Devices are numbered best first. */
    weft_status (*count_devices)(int *count);
    weft_status (*open)(int index, struct backend_device **device, struct device_info *info);
    /* After all that was made on it has been freed. */
    void (*close)(struct backend_device *device);

    weft_status (*stream_new)(struct backend_device *device, struct backend_stream **stream);
    void (*stream_free)(struct backend_stream *stream);
    weft_status (*wait)(struct backend_stream *stream);

    /* `bytes` is from 1 to max_buffer_bytes; the memory is aligned to 64 bytes or more, and not
     * cleared unless `zeroed`. Freeing never disturbs queued work. */
    weft_status (*allocate)(struct backend_stream *stream, int64_t bytes, bool zeroed,
                            struct backend_memory **memory);
    void (*release)(struct backend_stream *stream, struct backend_memory *memory);
    /* In the stream's order. The host memory is free for reuse, or filled, on return. */
    weft_status (*write)(struct backend_stream *stream, struct address to, const void *from,
                         int64_t bytes);
    weft_status (*read)(struct backend_stream *stream, void *to, struct address from,
                        int64_t bytes);
    /* Queued. The two ranges of a copy do not overlap. A fill's `size` is 1, 2 or 4. */
    weft_status (*copy)(struct backend_stream *stream, struct address to, struct address from,
                        int64_t bytes);
    weft_status (*fill)(struct backend_stream *stream, struct address to, uint32_t pattern,
                        int size, int64_t count);

    /* An interpreter has neither of these two, and so no binary and no disk cache.
     * Adds to `out` all that shapes a binary besides its source: compiler, flags and device. It
     * starts no process, since a warm cache must be quick. */
    weft_status (*identify_build)(struct backend_device *device, const struct plan *plan,
                                  struct text *out);
    weft_status (*build)(struct backend_device *device, const struct plan *plan, const char *source,
                         struct binary *out);
    /* `kernel` lasts only for this call. `binary` is NULL if there is no `build`. */
    weft_status (*load)(struct backend_device *device, const struct plan *plan,
                        const struct ir_kernel *kernel, const struct binary *binary,
                        struct backend_program **program);
    /* After its queued launches have ended. */
    void (*unload)(struct backend_device *device, struct backend_program *program);
    /* Queued. `buffers` has the plan's, then the log if it uses one. An empty buffer's memory is
     * NULL. */
    weft_status (*launch)(struct backend_stream *stream, struct backend_program *program,
                          const struct plan *plan, const struct address *buffers,
                          const struct dispatch *dispatch);
};

#endif
