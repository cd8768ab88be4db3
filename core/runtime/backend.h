/* What a backend supplies. The runtime has checked every argument before it calls one. Calls may
 * come from any thread; those on one stream come one at a time. A call that fails has called
 * error_set(). */
#ifndef WEFT_RUNTIME_BACKEND_H
#define WEFT_RUNTIME_BACKEND_H

#include "ir/plan.h"
#include "ir/target.h"
#include "runtime/dlpack_abi.h"

/* Each backend completes these for itself, in its own folder. */
struct backend_device;
struct backend_stream;
struct backend_memory;
struct backend_program;
struct backend_event;

struct device_info {
    char name[128];
    /* Words with spaces between: "avx512". The runtime adds those that follow from the target. */
    char features[128];
    bool is_gpu;
    bool lacks_compiler; /* so it can run only code that was built beforehand */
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

/* Where memory lies. Two bytes are one if both numbers agree. */
struct locus {
    uintptr_t object; /* 0 for an address space */
    int64_t offset;
};

/* Bytes `first` to `end` - 1 of the user's memory. */
struct loan {
    void *handle;
    int64_t first, end;
    bool is_read_only;
};

/* Host memory that a device can reach. */
struct pinned {
    char *bytes;
    void *native;
};

/* What a driver's handle can be asked of. */
enum holder {
    HOLDER_DEVICE,
    HOLDER_STREAM,
    HOLDER_SEQUENCE,
    HOLDER_EVENT,
    HOLDER_MEMORY, /* a struct address */
    HOLDER_PROGRAM,
};

enum {
    MAX_HANDLES = 6
};

/* A list ends at the first that has no type. */
struct handles {
    struct handle {
        const char *type; /* the driver's name for it */
        uint64_t bits;
        int size;
        bool has_offset; /* it names a whole block of memory */
        int64_t offset;
    } items[MAX_HANDLES];
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define HANDLE(type, value, ...) \
    ((struct handle){#type, (uint64_t)(value), sizeof(type), __VA_ARGS__})

struct backend {
    /* The target to emit for when no device is open. Needs no driver. */
    const struct target *(*default_target)(void);
    /* Starts the driver. Fails, saying what to install, if there is none or it has no device.
     * Devices are numbered best first. */
    weft_status (*count_devices)(int *count);
    weft_status (*open)(int index, struct backend_device **device, struct device_info *info);
    /* Optional: opens a device in the user's context, and says which it is. */
    weft_status (*adopt)(void *context, void *id, int *index, struct backend_device **device,
                         struct device_info *info);
    /* After all that was made on it has been freed. */
    void (*close)(struct backend_device *device);

    weft_status (*stream_new)(struct backend_device *device, struct backend_stream **stream);
    /* Optional: the user's own queue. */
    weft_status (*stream_wrap)(struct backend_device *device, void *queue,
                               struct backend_stream **stream);
    void (*stream_free)(struct backend_stream *stream);
    /* Where work is queued, a failure of this or of `event_wait` means that the device is lost. It
     * must fail if the driver has told any call on the stream that work was lost. */
    weft_status (*wait)(struct backend_stream *stream);

    /* A backend that ends all work before its call returns has none of these five. An event is
     * freed, perhaps unreached, before its stream, unless that wraps a queue. Only `mark` and
     * `event_free` count as calls on the stream. */
    weft_status (*mark)(struct backend_stream *stream, bool is_timed, struct backend_event **event);
    void (*event_free)(struct backend_event *event);
    /* Queued. */
    weft_status (*follow)(struct backend_stream *stream, struct backend_event *event);
    weft_status (*event_wait)(struct backend_event *event);
    /* Both are timed, and have been waited for. */
    weft_status (*elapsed)(struct backend_event *start, struct backend_event *stop,
                           double *seconds);

    /* Optional. A sequence is a stream that keeps launches, copies and fills, and runs none. Those
     * number `count`, with `argument_bytes` in all. It is freed once its replays have ended. */
    weft_status (*sequence_new)(struct backend_device *device, int64_t count,
                                int64_t argument_bytes, struct backend_stream **sequence);
    weft_status (*sequence_end)(struct backend_stream *sequence);
    weft_status (*replay)(struct backend_stream *stream, struct backend_stream *sequence);

    /* `bytes` is from 1 to max_buffer_bytes, and the memory is aligned to 64 bytes or more. Only a
     * backend without events is asked for zeros. Queued work may still use memory that is released,
     * and it may be handed out again at once: the runtime keeps those uses in order. */
    weft_status (*allocate)(struct backend_device *device, int64_t bytes, bool zeroed,
                            struct backend_memory **memory);
    void (*release)(struct backend_device *device, struct backend_memory *memory);
    /* Optional. The result starts at the first byte, and goes to free(). */
    weft_status (*wrap)(struct backend_device *device, const struct loan *loan,
                        struct backend_memory **memory);
    struct locus (*locate)(const struct backend_memory *memory);
    /* Optional: waits for the work that other libraries have queued on the device. */
    void (*wait_for_others)(struct backend_device *device);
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

    /* Only a backend with events has these. The two copies are queued. */
    weft_status (*pinned_new)(struct backend_device *device, int64_t bytes, struct pinned *out);
    void (*pinned_free)(struct backend_device *device, struct pinned pinned);
    weft_status (*upload)(struct backend_stream *stream, struct address to, struct pinned from,
                          int64_t offset, int64_t bytes);
    weft_status (*download)(struct backend_stream *stream, struct pinned to, int64_t offset,
                            struct address from, int64_t bytes);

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
    /* Optional, both or neither: for functions that the user's own build has compiled. */
    const struct prebuilding *prebuilding;
    weft_status (*load_prebuilt)(void (*function)(void), struct backend_program **program);
    /* After its queued launches have ended. */
    void (*unload)(struct backend_device *device, struct backend_program *program);
    /* Queued. `buffers` has the plan's, then the log if it uses one. An empty buffer's memory is
     * NULL. */
    weft_status (*launch)(struct backend_stream *stream, struct backend_program *program,
                          const struct plan *plan, const struct address *buffers,
                          const struct dispatch *dispatch);

    /* Memory's first handle is the one that `wrap` takes. For a stream, this is a call on it. */
    struct handles (*list_handles)(enum holder holder, void *object);
    enum dlpack_device dlpack_device;
};

#endif
