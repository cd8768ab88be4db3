/* Inputs for the algorithms' tests. The fixtures do not free them: each test has its own process.
 */
#ifndef WEFT_TESTS_ALGORITHMS_DATA_H
#define WEFT_TESTS_ALGORITHMS_DATA_H

#include "../api/support.h"

/* A ragged count that reaches every level of the algorithms on this device. */
int64_t large_count(void);
/* The same sequence in every run. */
uint64_t random_bits(void);
/* Zeroed, and freed when the process ends. */
void *host_array(int64_t count, size_t size);
#define ARRAY(type, count) ((type *)host_array(count, sizeof(type)))
int *random_ints(int64_t count, int lo, int hi);

weft_buffer *vector_of(weft_type type, int64_t count, const void *data);
weft_buffer *single(weft_type type);
void *contents(const weft_buffer *buffer);
#define EQUALS(buffer, expected) expect_bytes(buffer, expected, weft_buffer_bytes(buffer), __LINE__)

/* The map x -> scale * x + shift. Composing two is associative, and does not commute. */
struct Map {
    uint32_t scale, shift;
};

struct Map compose(struct Map first, struct Map second);
struct Map *random_maps(int64_t count);
weft_operator composition(weft_type *type);

#endif
