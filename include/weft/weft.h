/* Weft: write a kernel once, and run it on a GPU or the CPU. This header is C11 and C++17.
 *
 *     weft_device *dev = weft_open(NULL);
 *     weft_module *mod = weft_load(dev, "axpy.weft", NULL);
 *     weft_buffer *dx = weft_buffer_new(dev, WEFT_F32, WEFT_SHAPE(4), x);
 *     weft_buffer *dy = weft_buffer_new(dev, WEFT_F32, WEFT_SHAPE(4), NULL);
 *     if (weft_launch(weft_kernel_get(mod, "axpy"), dy, dx, 2.0f) || weft_read(dy, y, sizeof y))
 *         fprintf(stderr, "%s\n", weft_error());
 *
 * A call that makes something gives NULL on failure; the others give a weft_status. A NULL handle
 * makes a call fail and keeps the message of the failure that caused it, so one check can serve a
 * run of calls. Asked of a NULL handle, a name is "", a number 0 and anything else NULL.
 *
 * Handles may be freed in any order, and queued work still finishes. Freeing
 * NULL does nothing. Every call is thread-safe. After fork(), inherited handles fail with a
 * message; a newly opened cpu device works.
 *
 * Names that end in an underscore are this header's own. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define WEFT_API __attribute__((visibility("default")))
#define WEFT_CHECKED __attribute__((warn_unused_result))
#else
#define WEFT_API
#define WEFT_CHECKED
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#define WEFT_CAST_(type, value) (static_cast<type>(value))
#define WEFT_SCALAR_(number) (reinterpret_cast<weft_type>(number))
#define WEFT_OPERATOR_(number) (reinterpret_cast<weft_operator>(number))
extern "C" {
#else
#define WEFT_CAST_(type, value) ((type)(value))
#define WEFT_SCALAR_(number) ((weft_type)(number))
#define WEFT_OPERATOR_(number) ((weft_operator)(number))
#endif

#define WEFT_MAX_RANK 8
#define WEFT_MAX_ARGS 32

typedef struct weft_device weft_device;
typedef struct weft_module weft_module;
typedef struct weft_kernel weft_kernel;
typedef struct weft_buffer weft_buffer;
typedef struct weft_stream weft_stream;
typedef struct weft_event weft_event;
typedef struct weft_recording weft_recording;

/* The library's version, such as "0.1.0". */
WEFT_API const char *weft_version(void);

/* ---- Errors ---- */

typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_ERROR_ARGUMENT, /* the call's arguments are wrong */
    WEFT_ERROR_SOURCE,   /* a mistake in kernel source */
    WEFT_ERROR_KERNEL,   /* a running kernel did something wrong */
    WEFT_ERROR_MEMORY,   /* host or device memory ran out */
    WEFT_ERROR_SYSTEM,   /* a driver, compiler or file failed or is missing */
} weft_status;

/* This thread's last failure, with its cause; never NULL. It has no last newline, and lasts until
 * the thread's next failure. One that points into kernel source starts "file:line:column: error: ",
 * and ends with the line and a caret. */
WEFT_API const char *weft_error(void);

/* ---- Devices ---- */

/* `spec` is a backend with an optional device ("cpu", "cuda:1"), a list to try in order
 * ("cuda,cpu"), or "auto": a GPU if there is one, else the CPU. NULL means the value of
 * WEFT_BACKEND, or "auto" if that is unset. The backends are "cuda", "vulkan", "opencl", "cpu", and
 * "check", an interpreter for debugging. With no device's number it is 0, but the ranks that mpirun
 * or srun starts on one node take the devices in turn. */
WEFT_API weft_device *weft_open(const char *spec);
/* Waits for queued work, and prints what it printed. To learn of its faults, call weft_wait(). */
WEFT_API void weft_close(weft_device *device);
/* Waits for the work queued on all of its streams, writes its @print output to standard output,
 * then reports the first thing that a kernel did wrong, and clears it. */
WEFT_API WEFT_CHECKED weft_status weft_wait(weft_device *device);

/* Later versions add to the end of this struct, and of the others that start with their size. */
typedef struct weft_device_info {
    size_t size;
    const char *name;
    const char *backend;
    int index; /* "backend:index" opens this device */
    bool is_gpu;
    int compute_units; /* a CPU's threads, a GPU's multiprocessors */
    int64_t memory_bytes;
    /* Words with spaces between: "f64", "8bit", "16bit" and "atomic64" for the types and atomics
     * that kernels may use, then the backend's own, such as "avx512". */
    const char *features;
    const char *driver; /* its name and version */
    int64_t max_buffer_bytes;
    int64_t local_memory_bytes; /* for one group */
    int max_group_items;
} weft_device_info;

/* Both last as long as the device. */
WEFT_API const char *weft_device_name(const weft_device *device);
WEFT_API const weft_device_info *weft_device_describe(const weft_device *device);

/* The backends' names, from index 0; NULL past the last. */
WEFT_API const char *weft_backend_name(int index);
/* Counts a backend's devices. If it cannot start, fails saying why. */
WEFT_API WEFT_CHECKED weft_status weft_device_count(const char *backend, int *count);

/* ---- Shapes and types ---- */

/* Make one with WEFT_SHAPE(rows, columns). WEFT_SHAPE() has rank 0, and one element. */
typedef struct weft_shape {
    int rank;
    int64_t extents[WEFT_MAX_RANK];
} weft_shape;

/* An element type: a scalar from this list, or a struct from weft_type_get(). It is never freed. */
typedef const struct weft_type_handle *weft_type;

#define WEFT_BOOL WEFT_SCALAR_(1)
#define WEFT_I8 WEFT_SCALAR_(2)
#define WEFT_I16 WEFT_SCALAR_(3)
#define WEFT_I32 WEFT_SCALAR_(4)
#define WEFT_I64 WEFT_SCALAR_(5)
#define WEFT_U8 WEFT_SCALAR_(6)
#define WEFT_U16 WEFT_SCALAR_(7)
#define WEFT_U32 WEFT_SCALAR_(8)
#define WEFT_U64 WEFT_SCALAR_(9)
#define WEFT_F16 WEFT_SCALAR_(10)
#define WEFT_BF16 WEFT_SCALAR_(11)
#define WEFT_F32 WEFT_SCALAR_(12)
#define WEFT_F64 WEFT_SCALAR_(13)

/* The type that `name` ("Particle", "Pair<float>", "f32") means in the module. Fails unless it
 * takes `size` bytes, so pass the sizeof of the host's struct; 0 accepts any. Struct types match by
 * layout, and outlive their module. */
WEFT_API weft_type weft_type_get(weft_module *module, const char *name, size_t size);
/* A scalar's short name ("f32", "bool"), or a struct's. */
WEFT_API const char *weft_type_name(weft_type type);
WEFT_API size_t weft_type_size(weft_type type);

typedef struct weft_member {
    size_t size;
    const char *name;
    size_t offset;
    weft_type type;   /* of an array, its element */
    weft_shape shape; /* rank 0 unless it is an array */
} weft_member;

/* A struct's members, from index 0; NULL past the last, and for a scalar. */
WEFT_API const weft_member *weft_type_member(weft_type type, int index);

/* ---- Modules and kernels ---- */

/* Zero means the default in every field. Both lists end with NULL. */
typedef struct weft_options {
    size_t size;                     /* sizeof(weft_options) */
    const char *const *defines;      /* "NAME", "NAME=text" or "F(x)=text", as for cc -D */
    const char *const *include_dirs; /* as for cc -I */
} weft_options;

/* Parse and check a module. `name` is the file name in messages, beside which includes are found.
 * `options` may be NULL. */
WEFT_API weft_module *weft_compile(weft_device *device, const char *name, const char *source,
                                   const weft_options *options);
WEFT_API weft_module *weft_load(weft_device *device, const char *path, const weft_options *options);
/* The same with no device: the module's kernels can be described and emitted, but not launched. */
WEFT_API weft_module *weft_check(const char *name, const char *source, const weft_options *options);
WEFT_API weft_module *weft_check_file(const char *path, const weft_options *options);
/* Ends the module's kernel handles too. */
WEFT_API void weft_module_free(weft_module *module);

/* The names of the module's kernels, from index 0; NULL past the last. */
WEFT_API const char *weft_module_kernel_name(const weft_module *module, int index);
/* A kernel, with any of its generics: "inverse", "sum<float>", "reduce<G = 128>"; or a
 * derivative of an @einsum function: "loss.grad(w, b)", "loss.tangent<float>". The module owns
 * it. Machine code is made at the first launch that needs it. */
WEFT_API weft_kernel *weft_kernel_get(weft_module *module, const char *name);

/* ---- Buffers ---- */

/* A row-major array on the device, holding a copy of `data`, or zeros if that is NULL. A bool from
 * the host must be 0 or 1. */
WEFT_API weft_buffer *weft_buffer_new(weft_device *device, weft_type type, weft_shape shape,
                                      const void *data);
WEFT_API void weft_buffer_free(weft_buffer *buffer);

/* These four make new buffers that share, and keep alive, the same storage. Free each. */

/* Elements start, start + step, ... of an axis, short of `stop`. Negative indexes do not wrap: an
 * axis of extent n is reversed by (n - 1, -1, -1). */
WEFT_API weft_buffer *weft_buffer_slice(const weft_buffer *buffer, int axis, int64_t start,
                                        int64_t stop, int64_t step);
/* Fixes one axis, and so has a rank one less. */
WEFT_API weft_buffer *weft_buffer_at(const weft_buffer *buffer, int axis, int64_t index);
/* Lists the old axes in their new order: WEFT_SHAPE(1, 0) transposes a matrix. */
WEFT_API weft_buffer *weft_buffer_permute(const weft_buffer *buffer, weft_shape axes);
/* The same elements in the same row-major order. Fails if that would take a copy. */
WEFT_API weft_buffer *weft_buffer_reshape(const weft_buffer *buffer, weft_shape shape);

WEFT_API weft_shape weft_buffer_shape(const weft_buffer *buffer);
WEFT_API weft_type weft_buffer_type(const weft_buffer *buffer);
/* The size of its elements together, without the gaps between them. */
WEFT_API size_t weft_buffer_bytes(const weft_buffer *buffer);

/* Copy in row-major order, after earlier work. `bytes` must be the buffer's size. The host memory
 * is free for reuse on return. A read is also a weft_stream_wait() for the current stream. */
WEFT_API WEFT_CHECKED weft_status weft_write(weft_buffer *buffer, const void *from, size_t bytes);
WEFT_API WEFT_CHECKED weft_status weft_read(const weft_buffer *buffer, void *to, size_t bytes);
/* The two have the same type and shape, and may overlap. On one device this is queued. Between two,
 * of any backends, it is a weft_read() and a weft_write(). */
WEFT_API WEFT_CHECKED weft_status weft_copy(weft_buffer *to, const weft_buffer *from);

/* ---- Launching ----
 *
 *     weft_status weft_launch(kernel, arguments...);
 *     weft_status weft_launch_over(kernel, WEFT_SHAPE(m, n), arguments...);
 *     weft_status weft_fill(buffer, value);
 *
 * These queue work, which runs in order. They are macros in C and templates in C++, and evaluate
 * each argument once. A kernel takes up to 32 arguments, each one of:
 *
 *   a buffer     with the parameter's element type, rank and extents, on the kernel's device.
 *                A `const weft_buffer *` is accepted only for a const parameter.
 *   a number     Any number in range rounds to a float parameter. An integer parameter takes only
 *                an integer that fits.
 *   WEFT_STRUCT(lvalue)   for a struct, or an array passed by value (`float[3] v`).
 *
 * Any other pointer is a compile error. To build a list of arguments at run time, make each with
 * WEFT_ARG(x), and call the plain functions below. */

typedef enum weft_arg_kind {
    WEFT_ARG_NONE,         /* left out: only for weft_kernel_resolve() */
    WEFT_ARG_BUFFER,       /* buffer */
    WEFT_ARG_CONST_BUFFER, /* buffer */
    WEFT_ARG_SIGNED,       /* i64 */
    WEFT_ARG_UNSIGNED,     /* u64 */
    WEFT_ARG_FLOAT,        /* f64 */
    WEFT_ARG_STRUCT,       /* data, bytes */
    WEFT_ARG_ARRAY,        /* shape, type: stands for a new buffer, where nothing is launched */
} weft_arg_kind;

typedef struct weft_arg {
    weft_arg_kind kind;
    /* Marks a value that takes its parameter's type, as one written in text does. Its `type` then
     * decides only a generic that has no default and that no other argument decides. */
    bool is_literal;
    weft_type type; /* what generics are inferred from; may be NULL. A buffer has its own */
    union {
        const weft_buffer *buffer;
        int64_t i64;
        uint64_t u64;
        double f64;
        const void *data;
        const weft_shape *shape;
    } as;
    size_t bytes;
} weft_arg;

/* With a NULL `range`, the kernel's @ndrange gives it. A range given here starts at 0. */
WEFT_API WEFT_CHECKED weft_status weft_launch_args(weft_kernel *kernel, const weft_shape *range,
                                                   const weft_arg *args, int count);
WEFT_API WEFT_CHECKED weft_status weft_fill_arg(weft_buffer *buffer, weft_arg value);

/* ---- Algorithms ----
 *
 * These are queued like launches, and leave their results in buffers, so nothing waits. A single
 * result goes to a buffer of rank 0. Any strides will do, and an output may overlap an input. Float
 * results repeat exactly from run to run on one device. */

/* How two elements become one: a constant from this list, or from weft_operator_get(). */
typedef const struct weft_operator_handle *weft_operator;

#define WEFT_SUM WEFT_OPERATOR_(1)
#define WEFT_MIN WEFT_OPERATOR_(2) /* these four ignore NaN, unless all are NaN */
#define WEFT_MAX WEFT_OPERATOR_(3)
#define WEFT_ARGMIN WEFT_OPERATOR_(4) /* for reductions: the first such position, as an i64 */
#define WEFT_ARGMAX WEFT_OPERATOR_(5)

/* The module's function `T name(T a, T b)`, which must be associative and need not commute.
 * `identity` is the WEFT_ARG() that leaves any other operand as it is. The module owns the result.
 */
WEFT_API weft_operator weft_operator_get(weft_module *module, const char *name, weft_arg identity);

/* Of all elements, in row-major order; or along one axis, which `out` lacks. A sum is made in the
 * type of `out`, which may be wider than that of `in`. */
WEFT_API WEFT_CHECKED weft_status weft_reduce(weft_buffer *out, const weft_buffer *in,
                                              weft_operator op);
WEFT_API WEFT_CHECKED weft_status weft_reduce_axis(weft_buffer *out, const weft_buffer *in,
                                                   int axis, weft_operator op);
/* The sum of the products of two buffers of one shape. */
WEFT_API WEFT_CHECKED weft_status weft_dot(weft_buffer *out, const weft_buffer *x,
                                           const weft_buffer *y);
/* c[m, n] = a[m, p] b[p, n]. All three may have a first axis more, for a batch. */
WEFT_API WEFT_CHECKED weft_status weft_matmul(weft_buffer *c, const weft_buffer *a,
                                              const weft_buffer *b);
/* Counts the elements in equal bins from `lo` to `hi`. Only the last bin includes its upper end. */
WEFT_API WEFT_CHECKED weft_status weft_histogram(weft_buffer *counts, const weft_buffer *in,
                                                 double lo, double hi);

/* The rest work on buffers of rank 1. */

/* out[i] combines in[0] to in[i], or if exclusive, the identity and in[0] to in[i - 1]. */
WEFT_API WEFT_CHECKED weft_status weft_scan(weft_buffer *out, const weft_buffer *in,
                                            weft_operator op);
WEFT_API WEFT_CHECKED weft_status weft_scan_exclusive(weft_buffer *out, const weft_buffer *in,
                                                      weft_operator op);
/* Copies the elements whose flag is not 0 to the start of `out`, in order, as far as it has room.
 * `count`, an i64, gets the number of such flags. */
WEFT_API WEFT_CHECKED weft_status weft_select(weft_buffer *out, weft_buffer *count,
                                              const weft_buffer *in, const weft_buffer *flags);

/* Sorts are stable and ascending, with NaN last. `values` are of any type, and `order` is i64. */
WEFT_API WEFT_CHECKED weft_status weft_sort(weft_buffer *keys);
WEFT_API WEFT_CHECKED weft_status weft_sort_by_key(weft_buffer *keys, weft_buffer *values);
WEFT_API WEFT_CHECKED weft_status weft_argsort(weft_buffer *order, const weft_buffer *keys);
/* For each query, as an i64, how many of `sorted` are below it; or, are not above it. */
WEFT_API WEFT_CHECKED weft_status weft_lower_bound(weft_buffer *places, const weft_buffer *sorted,
                                                   const weft_buffer *queries);
WEFT_API WEFT_CHECKED weft_status weft_upper_bound(weft_buffer *places, const weft_buffer *sorted,
                                                   const weft_buffer *queries);

typedef struct weft_operand {
    const char *name;
    weft_arg value; /* the WEFT_ARG() of a buffer or a number */
} weft_operand;

/* Queues statements of index notation, such as "c[i, j] = a[i, k] * b[k, j]", and gives the array
 * that the last one makes, as a new buffer. `operands` ends with a NULL name, and is only read. */
WEFT_API weft_buffer *weft_einsum(weft_device *device, const char *formula,
                                  const weft_operand *operands);

/* ---- Streams and events ----
 *
 * A stream is a queue whose work may overlap that of others. Each call queues its work on the
 * calling thread's current stream for the device, which is the device's own until another is used.
 * Work on one buffer keeps the order of the calls, whatever its streams. */

/* A device has up to 64 streams at a time, with its own. */
WEFT_API weft_stream *weft_stream_new(weft_device *device);
/* Waits for its work. If it was this thread's current stream, the device's own takes its place. */
WEFT_API void weft_stream_free(weft_stream *stream);
WEFT_API WEFT_CHECKED weft_status weft_stream_use(weft_stream *stream);
/* Not to be freed. */
WEFT_API weft_stream *weft_stream_current(weft_device *device);
/* As weft_wait(), for one stream and any work that it had to wait for. */
WEFT_API WEFT_CHECKED weft_status weft_stream_wait(weft_stream *stream);

/* An event is reached when the work queued so far on the current stream has ended. */
WEFT_API weft_event *weft_event_new(weft_device *device);
WEFT_API void weft_event_free(weft_event *event);
/* Later work on the current stream starts after the event. For another device's, this waits. */
WEFT_API WEFT_CHECKED weft_status weft_follow(weft_device *device, const weft_event *event);
/* Waits until it is reached. Kernels' faults and prints are left for the other waits. */
WEFT_API WEFT_CHECKED weft_status weft_event_wait(const weft_event *event);
/* Waits for two events of one device, and gives the time between them by that device's clock. */
WEFT_API WEFT_CHECKED weft_status weft_event_elapsed(const weft_event *start,
                                                     const weft_event *stop, double *seconds);

/* Host memory that the device reaches by itself. It is not cleared. Freeing it waits for the
 * device, and may follow weft_close(). */
WEFT_API void *weft_pinned_new(weft_device *device, size_t bytes);
WEFT_API void weft_pinned_free(void *memory);
/* As weft_write() and weft_read(), but queued. The host's bytes lie in pinned memory of the same
 * device, and are in use until a wait or an event says that the copy has ended. Bools are not
 * checked. */
WEFT_API WEFT_CHECKED weft_status weft_write_async(weft_buffer *buffer, const void *from,
                                                   size_t bytes);
WEFT_API WEFT_CHECKED weft_status weft_read_async(const weft_buffer *buffer, void *to,
                                                  size_t bytes);

/* ---- Recordings ----
 *
 * Between these two calls, this thread's launches, fills, copies and algorithms on the device are
 * checked and kept, and do not run. Its reads, writes, waits and events there are refused. */
WEFT_API WEFT_CHECKED weft_status weft_record_begin(weft_device *device);
/* The result keeps its modules and buffers alive. Numbers and structs stay as they were given. */
WEFT_API weft_recording *weft_record_end(weft_device *device);
/* Queues all of it. */
WEFT_API WEFT_CHECKED weft_status weft_replay(weft_recording *recording);
/* Waits for the device. */
WEFT_API void weft_recording_free(weft_recording *recording);

/* ---- Working beside other libraries ---- */

/* Zero means the default in every field. */
typedef struct weft_wrap_options {
    size_t size;            /* sizeof(weft_wrap_options) */
    int64_t offset;         /* of element 0, in bytes */
    const int64_t *strides; /* one for each axis, in elements; by default, row-major */
    bool is_read_only;
    /* If given, freeing the last view waits for the device, and then calls this. If not, the
     * caller keeps the memory until the work on it has ended. */
    void (*release)(void *context);
    void *context;
} weft_wrap_options;

/* A buffer in the caller's memory, with no copy. `memory` is a host pointer for cpu and check, a
 * device pointer for cuda, or a cl_mem of the device's context. `options` may be NULL. */
WEFT_API weft_buffer *weft_buffer_wrap(weft_device *device, weft_type type, weft_shape shape,
                                       void *memory, const weft_wrap_options *options);
/* The caller's cudaStream_t or in-order cl_command_queue, which must outlive the result. */
WEFT_API weft_stream *weft_stream_wrap(weft_device *device, void *queue);
/* Opens an OpenCL device in the caller's cl_context. `backend` is "opencl", and `id` a
 * cl_device_id. CUDA needs none of this, since Weft works in a device's primary context. */
WEFT_API weft_device *weft_device_wrap(const char *backend, void *context, void *id);

/* These put a driver's handle in `out`, which points to the type that `type` names, such as
 * "CUstream". Asked for one that the backend lacks, they fail, and list those that it has. A
 * handle is Weft's, and lasts as long as what it came from. */
WEFT_API WEFT_CHECKED weft_status weft_device_native(weft_device *device, const char *type,
                                                     void *out);
WEFT_API WEFT_CHECKED weft_status weft_stream_native(weft_stream *stream, const char *type,
                                                     void *out);
WEFT_API WEFT_CHECKED weft_status weft_event_native(const weft_event *event, const char *type,
                                                    void *out);
/* Element 0 is `offset` bytes into the memory. For a pointer that is 0, and `offset` may be NULL.
 * Work then queued on the current stream comes after Weft's earlier work on the buffer. */
WEFT_API WEFT_CHECKED weft_status weft_buffer_native(const weft_buffer *buffer, const char *type,
                                                     void *out, int64_t *offset);
/* The machine code that this launch would run. */
WEFT_API WEFT_CHECKED weft_status weft_kernel_native(weft_kernel *kernel, const weft_shape *range,
                                                     const weft_arg *args, int count,
                                                     const char *type, void *out);
/* What weft_replay() would run on the current stream. */
WEFT_API WEFT_CHECKED weft_status weft_recording_native(weft_recording *recording, const char *type,
                                                        void *out);
/* In elements. */
WEFT_API weft_shape weft_buffer_strides(const weft_buffer *buffer);

/* DLPack 1, with no copy. The type is that of <dlpack/dlpack.h>. If the first call succeeds, the
 * buffer owns the tensor. The result of the second keeps the buffer's storage until it is deleted,
 * and is ready for work on the current stream. */
struct DLManagedTensorVersioned;
WEFT_API weft_buffer *weft_buffer_from_dlpack(weft_device *device,
                                              struct DLManagedTensorVersioned *tensor);
WEFT_API struct DLManagedTensorVersioned *weft_buffer_to_dlpack(const weft_buffer *buffer);

/* ---- Describing kernels, for tools and bindings ---- */

typedef struct weft_param {
    size_t size;
    const char *name;
    const char *type; /* the element or value type, as written */
    bool is_buffer, is_writable;
    int rank;                           /* of a buffer */
    const char *extents[WEFT_MAX_RANK]; /* as written: "n", "n + 1" */
} weft_param;

typedef struct weft_generic {
    size_t size;
    const char *name;
    bool is_type; /* else an integer */
    bool has_default;
} weft_generic;

/* From index 0; NULL past the last. They last as long as the module. */
WEFT_API const weft_param *weft_kernel_param(const weft_kernel *kernel, int index);
WEFT_API const weft_generic *weft_kernel_generic(const weft_kernel *kernel, int index);

typedef struct weft_extent {
    const char *name;
    int64_t value;
} weft_extent;

/* Works out the element type and the shape that each parameter must have, into `types` and
 * `shapes`. A by-value parameter's shape has rank 0, unless it is an array. These two and `args`
 * have `count` items, one for each parameter. An argument may be left out, and `extents`, which
 * ends with a NULL name or is NULL, may give extents by name. Fails, saying what to give, if
 * something does not follow from the rest, or if shapes disagree. */
WEFT_API WEFT_CHECKED weft_status weft_kernel_resolve(weft_kernel *kernel, const weft_arg *args,
                                                      int count, const weft_extent *extents,
                                                      weft_type *types, weft_shape *shapes);

/* The source that `backend` would compile for this launch, to be freed with free(). Needs no
 * driver. Buffers may be given as WEFT_ARG_ARRAY. With "weft" for `backend`, it is an @einsum
 * function or a derivative as Weft, and the arguments only decide the generics. */
WEFT_API char *weft_emit(weft_kernel *kernel, const char *backend, const weft_shape *range,
                         const weft_arg *args, int count);
/* Likewise, what the compiler does to the launch and what prevents more, as lines of the form
 * "file:line: remark". They are for people: the wording may change in any release. */
WEFT_API char *weft_explain(weft_kernel *kernel, const char *backend, const weft_shape *range,
                            const weft_arg *args, int count);

/* What `weft header` writes. Each is to be freed with free(). */
typedef struct weft_header {
    size_t size;         /* sizeof(weft_header), set by the caller */
    bool wants_cpu_code; /* likewise */
    char *text;
    char *cpu_code;
    char *files; /* the paths of the sources, each with its NUL, and then an empty one */
} weft_header;

/* `launchers` ends with NULL, or is NULL. Each is "name=kernel<generics>" or "name=kernel". Any
 * other kernel gets one of its own name, unless it has a generic with no default. */
WEFT_API WEFT_CHECKED weft_status weft_emit_header(const char *path, const weft_options *options,
                                                   const char *const *launchers, weft_header *out);

#ifdef __cplusplus
}
#endif

/* ---- The rest is how the macros and templates above are made. ---- */

#define WEFT_TAGGER_(name, from, tag, field, scalar)    \
    static inline weft_arg name(from value)             \
    {                                                   \
        weft_arg arg = {tag, false, scalar, {NULL}, 0}; \
        arg.as.field = value;                           \
        return arg;                                     \
    }
#define WEFT_SIZED_(type, i8, i16, i32, i64) \
    (sizeof(type) == 1 ? (i8) : sizeof(type) == 2 ? (i16) : sizeof(type) == 4 ? (i32) : (i64))

WEFT_TAGGER_(weft_buffer_, weft_buffer *, WEFT_ARG_BUFFER, buffer, NULL)
WEFT_TAGGER_(weft_const_buffer_, const weft_buffer *, WEFT_ARG_CONST_BUFFER, buffer, NULL)
WEFT_TAGGER_(weft_bool_, bool, WEFT_ARG_UNSIGNED, u64, WEFT_BOOL)
WEFT_TAGGER_(weft_i8_, int64_t, WEFT_ARG_SIGNED, i64, WEFT_I8)
WEFT_TAGGER_(weft_i16_, int64_t, WEFT_ARG_SIGNED, i64, WEFT_I16)
WEFT_TAGGER_(weft_i32_, int64_t, WEFT_ARG_SIGNED, i64, WEFT_I32)
WEFT_TAGGER_(weft_i64_, int64_t, WEFT_ARG_SIGNED, i64, WEFT_I64)
WEFT_TAGGER_(weft_u8_, uint64_t, WEFT_ARG_UNSIGNED, u64, WEFT_U8)
WEFT_TAGGER_(weft_u16_, uint64_t, WEFT_ARG_UNSIGNED, u64, WEFT_U16)
WEFT_TAGGER_(weft_u32_, uint64_t, WEFT_ARG_UNSIGNED, u64, WEFT_U32)
WEFT_TAGGER_(weft_u64_, uint64_t, WEFT_ARG_UNSIGNED, u64, WEFT_U64)
WEFT_TAGGER_(weft_f64_, double, WEFT_ARG_FLOAT, f64, WEFT_F64)

static inline weft_arg weft_f32_(float value)
{
    weft_arg arg = weft_f64_(WEFT_CAST_(double, value));
    arg.type = WEFT_F32;
    return arg;
}

static inline weft_arg weft_long_double_(long double value)
{
    return weft_f64_(WEFT_CAST_(double, value));
}

static inline weft_arg weft_struct_(const void *data, size_t bytes)
{
    weft_arg arg = {WEFT_ARG_STRUCT, false, NULL, {NULL}, bytes};
    arg.as.data = data;
    return arg;
}

static inline weft_arg weft_tagged_(weft_arg arg)
{
    return arg;
}

/* `extents` starts with a spare item, since C has no empty arrays. */
static inline weft_shape weft_shape_(const int64_t *extents, size_t count)
{
    weft_shape shape = {WEFT_CAST_(int, count - 1), {0}};
    for (int axis = 0; axis < shape.rank && axis < WEFT_MAX_RANK; axis++)
        shape.extents[axis] = extents[axis + 1];
    return shape;
}

#define WEFT_STRUCT(...) weft_struct_(&(__VA_ARGS__), sizeof(__VA_ARGS__))

#ifdef __cplusplus
extern "C++" {

#define WEFT_SHAPE(...) weft_shape_of_(__VA_ARGS__)
#define WEFT_ARG(x) weft_tag_(x)

template <typename... Extents> static inline weft_shape weft_shape_of_(Extents... extents)
{
    const int64_t list[] = {0, static_cast<int64_t>(extents)...};
    return weft_shape_(list, 1 + sizeof...(extents));
}

template <typename T> static inline weft_arg weft_tag_(const T &x)
{
    if constexpr (std::is_same_v<T, weft_arg>)
        return x;
    else if constexpr (std::is_enum_v<T>)
        return weft_tag_(static_cast<std::underlying_type_t<T>>(x));
    else if constexpr (std::is_same_v<T, bool>)
        return weft_bool_(x);
    else if constexpr (std::is_same_v<T, float>)
        return weft_f32_(x);
    else if constexpr (std::is_floating_point_v<T>)
        return weft_long_double_(static_cast<long double>(x));
    else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8 && std::is_signed_v<T>)
        return WEFT_SIZED_(T, weft_i8_, weft_i16_, weft_i32_, weft_i64_)(x);
    else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8)
        return WEFT_SIZED_(T, weft_u8_, weft_u16_, weft_u32_, weft_u64_)(x);
    else if constexpr (std::is_convertible_v<const T &, weft_buffer *>)
        return weft_buffer_(x);
    else {
        static_assert(std::is_convertible_v<const T &, const weft_buffer *>,
                      "an argument is a weft_buffer *, a number or WEFT_STRUCT(lvalue)");
        return weft_const_buffer_(x);
    }
}

template <typename... Args>
static inline weft_status weft_launch_with_(weft_kernel *kernel, const weft_shape *range,
                                            const Args &...args)
{
    static_assert(sizeof...(args) <= WEFT_MAX_ARGS, "a kernel takes up to 32 arguments");
    const weft_arg list[] = {weft_tag_(args)..., weft_arg()};
    return weft_launch_args(kernel, range, list, static_cast<int>(sizeof...(args)));
}

template <typename... Args>
WEFT_CHECKED static inline weft_status weft_launch(weft_kernel *kernel, const Args &...args)
{
    return weft_launch_with_(kernel, nullptr, args...);
}

template <typename... Args>
WEFT_CHECKED static inline weft_status weft_launch_over(weft_kernel *kernel, weft_shape range,
                                                        const Args &...args)
{
    return weft_launch_with_(kernel, &range, args...);
}

template <typename T>
WEFT_CHECKED static inline weft_status weft_fill(weft_buffer *buffer, const T &value)
{
    return weft_fill_arg(buffer, weft_tag_(value));
}
}
#else

WEFT_CHECKED static inline weft_status weft_launch_over_(weft_kernel *kernel, weft_shape range,
                                                         const weft_arg *args, int count)
{
    return weft_launch_args(kernel, &range, args, count);
}

#define WEFT_SHAPE(...)                            \
    weft_shape_((const int64_t[]){0, __VA_ARGS__}, \
                sizeof((int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t))

/* clang-format off */
#define WEFT_ARG(x) _Generic((x),                                                  \
    weft_buffer *: weft_buffer_,  const weft_buffer *: weft_const_buffer_,         \
    weft_arg: weft_tagged_,       bool: weft_bool_,                                \
    char: weft_i8_,                                                                \
    signed char: weft_i8_,        unsigned char: weft_u8_,                         \
    short: weft_i16_,             unsigned short: weft_u16_,                       \
    int: weft_i32_,               unsigned: weft_u32_,                             \
    long: weft_i64_,              unsigned long: weft_u64_,                        \
    long long: weft_i64_,         unsigned long long: weft_u64_,                   \
    float: weft_f32_,             double: weft_f64_,                               \
    long double: weft_long_double_)(x)
/* clang-format on */

#define weft_launch(...) \
    weft_launch_args(WEFT_FIRST_(__VA_ARGS__, 0), NULL, WEFT_REST_(__VA_ARGS__))
#define weft_launch_over(kernel, ...) \
    weft_launch_over_(kernel, WEFT_FIRST_(__VA_ARGS__, 0), WEFT_REST_(__VA_ARGS__))
#define weft_fill(buffer, value) weft_fill_arg(buffer, WEFT_ARG(value))

#define WEFT_FIRST_(first, ...) first
/* All but the first, as an array of weft_arg and its length. */
#define WEFT_REST_(...) WEFT_LIST_(WEFT_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define WEFT_LIST_(count, ...) \
    (const weft_arg[]){WEFT_TAGS_(count)(__VA_ARGS__){WEFT_ARG_NONE, false, NULL, {NULL}, 0}}, count
#define WEFT_TAGS_(count) WEFT_TAGS_##count##_
#define WEFT_COUNT_(...)                                                                        \
    WEFT_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, \
               15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define WEFT_PICK_(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
                   a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32,      \
                   count, ...)                                                                     \
    count
#define WEFT_TAGS_0_(a)
#define WEFT_TAGS_1_(a, b) WEFT_ARG(b),
#define WEFT_TAGS_2_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_1_(b, __VA_ARGS__)
#define WEFT_TAGS_3_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_2_(b, __VA_ARGS__)
#define WEFT_TAGS_4_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_3_(b, __VA_ARGS__)
#define WEFT_TAGS_5_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_4_(b, __VA_ARGS__)
#define WEFT_TAGS_6_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_5_(b, __VA_ARGS__)
#define WEFT_TAGS_7_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_6_(b, __VA_ARGS__)
#define WEFT_TAGS_8_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_7_(b, __VA_ARGS__)
#define WEFT_TAGS_9_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_8_(b, __VA_ARGS__)
#define WEFT_TAGS_10_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_9_(b, __VA_ARGS__)
#define WEFT_TAGS_11_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_10_(b, __VA_ARGS__)
#define WEFT_TAGS_12_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_11_(b, __VA_ARGS__)
#define WEFT_TAGS_13_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_12_(b, __VA_ARGS__)
#define WEFT_TAGS_14_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_13_(b, __VA_ARGS__)
#define WEFT_TAGS_15_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_14_(b, __VA_ARGS__)
#define WEFT_TAGS_16_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_15_(b, __VA_ARGS__)
#define WEFT_TAGS_17_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_16_(b, __VA_ARGS__)
#define WEFT_TAGS_18_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_17_(b, __VA_ARGS__)
#define WEFT_TAGS_19_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_18_(b, __VA_ARGS__)
#define WEFT_TAGS_20_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_19_(b, __VA_ARGS__)
#define WEFT_TAGS_21_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_20_(b, __VA_ARGS__)
#define WEFT_TAGS_22_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_21_(b, __VA_ARGS__)
#define WEFT_TAGS_23_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_22_(b, __VA_ARGS__)
#define WEFT_TAGS_24_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_23_(b, __VA_ARGS__)
#define WEFT_TAGS_25_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_24_(b, __VA_ARGS__)
#define WEFT_TAGS_26_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_25_(b, __VA_ARGS__)
#define WEFT_TAGS_27_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_26_(b, __VA_ARGS__)
#define WEFT_TAGS_28_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_27_(b, __VA_ARGS__)
#define WEFT_TAGS_29_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_28_(b, __VA_ARGS__)
#define WEFT_TAGS_30_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_29_(b, __VA_ARGS__)
#define WEFT_TAGS_31_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_30_(b, __VA_ARGS__)
#define WEFT_TAGS_32_(a, b, ...) WEFT_ARG(b), WEFT_TAGS_31_(b, __VA_ARGS__)

#endif
#endif
