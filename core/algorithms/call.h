/* One call of an algorithm. It owns the views and scratch buffers that it makes, until it ends. As
 * in the public interface, a NULL buffer makes whatever takes it fail with the first cause. */
#ifndef WEFT_ALGORITHMS_CALL_H
#define WEFT_ALGORITHMS_CALL_H

#include "runtime/buffer.h"
#include "runtime/types.h"

enum {
    GPU_GROUP_ITEMS = 256
};

struct call {
    const char *name; /* the public function's */
    weft_device *device;
    weft_module *module; /* that has its kernels */
    weft_buffer **owned;
    int count, capacity;
};

/* A buffer, with its name in the header. */
struct named {
    const char *name;
    const weft_buffer *buffer;
    bool is_output; /* the first in a list always is */
};

/* Fails unless all can be used, and are on one device. The list ends with a NULL name. */
weft_status call_begin(struct call *call, const char *name, const struct named *buffers);
#define CALL_BEGIN(call, ...) call_begin(call, __func__, (struct named[]){__VA_ARGS__, {0}})
/* Frees what it owns. Gives the status of the last failure if `has_failed`. */
weft_status call_end(struct call *call, bool has_failed);
/* Fails with "name: ...". */
weft_status call_refuse(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);

weft_status expect_shape(const struct call *call, struct named given, weft_shape shape);
weft_status expect_rank(const struct call *call, struct named given, int rank);
weft_status expect_type(const struct call *call, struct named given, weft_type type);
/* `what` names the set of scalars, as in "numbers". */
weft_status expect_scalars(const struct call *call, struct named given, unsigned set,
                           const char *what);

weft_buffer *own(struct call *call, weft_buffer *buffer);
/* Not cleared. */
weft_buffer *scratch(struct call *call, weft_type type, weft_shape shape);
/* Elements `start` to `stop` - 1 of an axis. */
weft_buffer *part_of(struct call *call, const weft_buffer *buffer, int axis, int64_t start,
                     int64_t stop);
/* A view if there is one, and otherwise a copy. */
weft_buffer *in_shape(struct call *call, const weft_buffer *input, weft_shape shape);
/* The input, or a copy of it if it shares memory with `out`. */
const weft_buffer *apart_from(struct call *call, const weft_buffer *input, const weft_buffer *out);
/* The same memory as unsigned integers. */
weft_buffer *as_bits(struct call *call, const weft_buffer *buffer);

/* The format gives a kernel's name and generics. */
weft_kernel *kernel_named(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether to use the algorithms that are written for GPUs. Tests force them on every device. */
bool has_many_threads(const struct call *call);
/* Their groups then get less to do, so that small inputs reach all of their code. */
bool is_test(const struct call *call);

int64_t element_count(const weft_buffer *buffer);
/* SCALAR_COUNT for a struct. */
enum scalar scalar_held(weft_type type);

static inline int64_t pieces(int64_t count, int64_t each)
{
    return (count + each - 1) / each;
}

#endif
