#include "data.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

SUITE(sort);

static int compare_unsigned(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

Test(sort, orders_keys)
{
    int64_t n = large_count() / (is_interpreted() ? 8 : 1);
    uint32_t *keys = ARRAY(uint32_t, n);
    for (int64_t i = 0; i < n; i++)
        keys[i] = i % 5 ? (uint32_t)random_bits() : UINT32_MAX;
    for (int64_t count = 1; count < n * 40; count *= 40) {
        int64_t length = count < n ? count : n;
        weft_buffer *buffer = vector_of(WEFT_U32, length, keys);
        OK(weft_sort(buffer));
        qsort(keys, (size_t)length, sizeof *keys, compare_unsigned);
        EQUALS(buffer, keys);
    }
}

Test(sort, by_key_is_stable_and_moves_structs)
{
    int64_t n = large_count() / (is_interpreted() ? 8 : 1), next = 0;
    weft_type type;
    composition(&type);
    int8_t *keys = ARRAY(int8_t, n), *sorted = ARRAY(int8_t, n);
    struct Map *values = random_maps(n), *expected = ARRAY(struct Map, n);
    for (int64_t i = 0; i < n; i++)
        keys[i] = (int8_t)((int)(random_bits() % 6) * 51 - 128);
    for (int key = INT8_MIN; key <= INT8_MAX; key += 51) {
        for (int64_t i = 0; i < n; i++) {
            sorted[next] = (int8_t)key;
            expected[next] = values[i];
            next += keys[i] == key;
        }
    }
    weft_buffer *key_buffer = vector_of(WEFT_I8, n, keys),
                *value_buffer = vector_of(type, n, values);
    OK(weft_sort_by_key(key_buffer, value_buffer));
    EQUALS(key_buffer, sorted);
    EQUALS(value_buffer, expected);
}

Test(sort, puts_nan_last_and_takes_the_zeros_as_equal)
{
    weft_buffer *keys = vector_of(
        WEFT_F64, 9, (double[]){NAN, 0.0, -INFINITY, -NAN, 2.5, -0.0, -1e-310, INFINITY, -7});
    weft_buffer *order = vector_of(WEFT_I64, 9, NULL);
    OK(weft_argsort(order, keys));
    HOLDS(order, int64_t, 2, 8, 6, 1, 5, 4, 7, 0, 3);
}

/* Bytes take one pass, and so end in the other half of each position than wider keys do. */
Test(sort, argsort_is_stable_and_fills_only_its_column)
{
    int64_t n = large_count() / (is_interpreted() ? 8 : 1), next = 0;
    uint8_t *bytes = ARRAY(uint8_t, n);
    float *floats = ARRAY(float, n);
    int64_t *expected = ARRAY(int64_t, 2 * n);
    for (int64_t i = 0; i < n; i++)
        floats[i] = bytes[i] = (uint8_t)(random_bits() % 5 * 61);
    for (int key = 0; key <= UINT8_MAX; key += 61) {
        for (int64_t i = 0; i < n; i++) {
            if (bytes[i] == key) {
                expected[next++] = -1;
                expected[next++] = i;
            }
        }
    }
    weft_buffer *keys[] = {vector_of(WEFT_U8, n, bytes), vector_of(WEFT_F32, n, floats)};
    for (int i = 0; i < 2; i++) {
        weft_buffer *table = buffer_of(WEFT_I64, WEFT_SHAPE(n, 2), NULL);
        OK(weft_fill(table, -1));
        OK(weft_argsort(keep(weft_buffer_at(table, 1, 1)), keys[i]));
        EQUALS(table, expected);
    }
}

Test(sort, one_column_by_another)
{
    weft_buffer *table = buffer_of(WEFT_I16, WEFT_SHAPE(3, 2), (int16_t[]){300, 1, -300, 2, 5, 3});
    OK(weft_sort_by_key(keep(weft_buffer_at(table, 1, 0)), keep(weft_buffer_at(table, 1, 1))));
    HOLDS(table, int16_t, -300, 2, 5, 3, 300, 1);
}

Test(sort, search_counts_what_is_below)
{
    weft_buffer *sorted = vector_of(WEFT_F32, 6, (float[]){-1, -0.0F, 2, 2, 2, NAN});
    weft_buffer *queries = vector_of(WEFT_F32, 6, (float[]){2, -5, 0, 1, INFINITY, NAN});
    weft_buffer *places = vector_of(WEFT_I64, 6, NULL);
    OK(weft_lower_bound(places, sorted, queries));
    HOLDS(places, int64_t, 2, 0, 1, 2, 5, 5);
    OK(weft_upper_bound(places, sorted, queries));
    HOLDS(places, int64_t, 5, 0, 2, 2, 5, 6);
    OK(weft_upper_bound(places, vector_of(WEFT_F32, 0, NULL), queries));
    HOLDS(places, int64_t, 0, 0, 0, 0, 0, 0);
}

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

enum {
    KIBIBYTES = 64 << 10
};

static weft_buffer *watched_vector(void)
{
    if (strcmp(weft_device_describe(device)->backend, "cpu") != 0 ||
        getenv("WEFT_TEST_EVERY_REWRITE") || getenv("ASAN_OPTIONS"))
        skip("only a process's own memory can be watched");
    weft_buffer *vector = vector_of(WEFT_I64, KIBIBYTES << 7, NULL);
    OK(weft_fill(vector, 7));
    return vector;
}

Test(sort, argsort_takes_little_more_scratch_than_its_arguments)
{
    weft_buffer *keys = watched_vector(), *order = watched_vector();
    long before = peak_kibibytes();
    OK(weft_argsort(order, keys));
    long taken = peak_kibibytes() - before;
    cr_assert(taken > KIBIBYTES && taken < 2 * KIBIBYTES + KIBIBYTES / 5, "%ld KiB", taken);
}

Test(sort, takes_little_more_scratch_than_its_input)
{
    weft_buffer *keys = watched_vector();
    long before = peak_kibibytes();
    OK(weft_sort(keys));
    long taken = peak_kibibytes() - before;
    cr_assert(taken > KIBIBYTES / 2 && taken < KIBIBYTES + KIBIBYTES / 10, "%ld KiB", taken);
}

Test(sort, refuses_what_it_cannot_do)
{
    weft_type type;
    composition(&type);
    weft_buffer *keys = counting(WEFT_SHAPE(3));
    REFUSED(weft_sort(vector_of(type, 3, NULL)),
            "weft_sort: keys holds Map, but must hold numbers");
    REFUSED(weft_sort(counting(WEFT_SHAPE(2, 2))), "needs rank 1");
    REFUSED(weft_sort_by_key(keys, counting(WEFT_SHAPE(4))), "values has shape (4), but needs (3)");
    REFUSED(weft_argsort(keys, keys), "order holds i32, but must hold i64");
    REFUSED(weft_lower_bound(keys, keys, vector_of(WEFT_F32, 3, NULL)),
            "queries holds f32, but must hold i32");
    REFUSED(weft_sort(weft_buffer_at(keys, 0, 9)), "index 9 is out of range");
}
