/* A radix sort, from the lowest byte up, back and forth between the buffers and one copy of each.
 */
#include "algorithms/keys.h"

/* A span's keys share a column of counts, which must stay small beside them. */
enum {
    DIGITS = 256,
    CPU_SPAN = 1 << 16,
    EMULATED_SPAN = 1 << 15,   /* on a CPU behind a GPU's interface: lavapipe ends longer loops */
    GPU_SPAN_BYTES = 14 << 10, /* with these, three groups fit in 64 KiB of local memory */
    MOST_KEYS = 14,
    COUNTER_BYTES = 10 << 10, /* of local memory, at most, beside the keys' */
    TEST_KEYS = 2,
};

struct sorter {
    struct call *call;
    weft_kernel *count, *move;
    weft_buffer *keys[2], *values[2], *counts; /* from, and to */
};

/* How many keys each item of a GPU's group holds; 0 for the CPU's kernels. */
static int keys_per_item(const struct call *call, int key_bytes, bool has_values)
{
    if (!has_many_threads(call))
        return 0;
    int keys = is_test(call) ? TEST_KEYS : key_bytes == 8 ? MOST_KEYS / 2 : MOST_KEYS;
    int64_t bytes = (int64_t)keys * DIGITS * (key_bytes + 2 * has_values) + COUNTER_BYTES;
    return bytes <= call->device->description.local_memory_bytes ? keys : 1;
}

static void choose_kernels(struct sorter *s, weft_type type, bool has_values)
{
    struct call *call = s->call;
    struct key_order order = key_order_of(type);
    int64_t n = element_count(s->keys[0]);
    int bytes = (int)weft_type_size(type), keys = keys_per_item(call, bytes, has_values);
    bool is_native = call->device->info.target->model != TARGET_THREADS;
    int span = is_native ? CPU_SPAN : EMULATED_SPAN;
    if (keys)
        span = is_test(call) ? 2 * keys * DIGITS : GPU_SPAN_BYTES / bytes;
    s->counts =
        scratch(call, n <= UINT32_MAX ? WEFT_U32 : WEFT_U64, WEFT_SHAPE(DIGITS, pieces(n, span)));
    if (keys) {
        s->count = kernel_named(call, "count_tiles<%d, %d, %d, %d>", order.is_signed,
                                order.mantissa_bits, span, keys);
        s->move = kernel_named(call, "move_tiles<%d, %d, %d, %d, %d>", order.is_signed,
                               order.mantissa_bits, has_values, span, keys);
    } else {
        /* Behind a GPU's interface, large arrays in an item take very long to compile. */
        s->count = kernel_named(call, "count_spans<%d, %d, %d>", order.is_signed,
                                order.mantissa_bits, span);
        s->move = kernel_named(call, "move_spans%s<%d, %d, %d, %d>", is_native ? "_by_digit" : "",
                               order.is_signed, order.mantissa_bits, has_values, span);
    }
}

static weft_status run_passes(const struct sorter *s, int passes)
{
    weft_buffer *places =
        s->counts ? in_shape(s->call, s->counts, WEFT_SHAPE(element_count(s->counts))) : NULL;
    for (int pass = 0; pass < passes; pass++) {
        int from = pass % 2, shift = 8 * pass;
        if (weft_launch(s->count, s->counts, s->keys[from], shift) ||
            weft_scan_exclusive(places, places, WEFT_SUM) ||
            weft_launch(s->move, s->keys[!from], s->values[!from], s->keys[from], s->values[from],
                        s->counts, shift))
            return error_status();
    }
    if (passes % 2 && (weft_copy(s->keys[0], s->keys[1]) || weft_copy(s->values[0], s->values[1])))
        return error_status();
    return WEFT_OK;
}

/* `values` may be NULL. So may `spare`, which is room for as many. */
static weft_status sort(struct call *call, const weft_buffer *keys, weft_buffer *values,
                        weft_buffer *spare)
{
    if (element_count(keys) < 2)
        return WEFT_OK;
    struct sorter s = {call, .keys = {as_bits(call, keys)}};
    s.values[0] = values ? values : scratch(call, WEFT_U32, WEFT_SHAPE(0));
    if (!s.keys[0] || !s.values[0])
        return error_status();
    s.keys[1] = scratch(call, s.keys[0]->type, keys->shape);
    if (!s.keys[1])
        return error_status();
    s.values[1] = spare ? spare : scratch(call, s.values[0]->type, s.values[0]->shape);
    if (!s.values[1])
        return error_status();
    choose_kernels(&s, keys->type, values != NULL);
    return run_passes(&s, (int)weft_type_size(keys->type));
}

static weft_status check_keys(const struct call *call, const weft_buffer *keys)
{
    struct named named = {"keys", keys};
    return expect_rank(call, named, 1) ? error_status()
                                       : expect_scalars(call, named, SCALARS_ALL, "numbers");
}

weft_status weft_sort(weft_buffer *keys)
{
    struct call call;
    return call_end(&call, CALL_BEGIN(&call, {"keys", keys}) || check_keys(&call, keys) ||
                               sort(&call, keys, NULL, NULL));
}

/* Views that interleave, such as two columns of one array, cannot be told from ones that overlap.
 * So the keys are then sorted apart, and written last. */
static weft_status sort_by_key(struct call *call, weft_buffer *keys, weft_buffer *values)
{
    const weft_buffer *apart = apart_from(call, keys, values);
    if (!apart || sort(call, apart, values, NULL))
        return error_status();
    return apart == keys ? WEFT_OK : weft_copy(keys, apart);
}

weft_status weft_sort_by_key(weft_buffer *keys, weft_buffer *values)
{
    struct call call;
    return call_end(&call, CALL_BEGIN(&call, {"keys", keys}, {"values", values, true}) ||
                               check_keys(&call, keys) ||
                               expect_shape(&call, (struct named){"values", values}, keys->shape) ||
                               sort_by_key(&call, keys, values));
}

/* The low or the high half of each 64-bit element. */
static weft_buffer *halves_of(struct call *call, const weft_buffer *vector, bool is_high)
{
    weft_buffer *view = as_bits(call, vector);
    if (!view)
        return NULL;
    view->type = WEFT_U32;
    view->strides[0] *= 2;
    view->offset += is_high ? (int64_t)sizeof(uint32_t) : 0;
    buffer_summarize(view);
    return view;
}

/* Positions that fit 32 bits go back and forth within `order`, which spares a copy of it. */
static weft_status argsort(struct call *call, weft_buffer *order, const weft_buffer *keys)
{
    weft_buffer *copy = scratch(call, keys->type, keys->shape);
    if (weft_copy(copy, keys) || weft_launch(kernel_named(call, "number"), order))
        return error_status();
    if (element_count(keys) > UINT32_MAX)
        return sort(call, copy, order, NULL);
    weft_buffer *low = halves_of(call, order, false), *high = halves_of(call, order, true);
    return !low || !high || sort(call, copy, low, high) ? error_status() : weft_fill(high, 0);
}

weft_status weft_argsort(weft_buffer *order, const weft_buffer *keys)
{
    struct call call;
    struct named named = {"order", order};
    return call_end(&call, CALL_BEGIN(&call, named, {"keys", keys}) || check_keys(&call, keys) ||
                               expect_shape(&call, named, keys->shape) ||
                               expect_type(&call, named, WEFT_I64) || argsort(&call, order, keys));
}
