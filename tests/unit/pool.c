/* The pool, over a supplier that only counts. */
#include "runtime/pool.h"

#include <criterion/criterion.h>
#include <string.h>

#define MB (INT64_C(1) << 20)

/* On this device a shared block is 1 MB, a small request 256 KB, and 8 MB may be spare. */
enum {
    DEVICE_BYTES = 64 << 20,
    MAX_BLOCKS = 1 << 16
};

/* Each test has a process of its own. */
static struct pool *pool;
static int64_t block_bytes[MAX_BLOCKS]; /* 0 once given back */
static int64_t held, room = INT64_MAX;
static int obtained;
static bool is_broken;

static weft_status obtain(void *context, int64_t bytes, union pool_block *out)
{
    (void)context;
    if (is_broken)
        return error_set(WEFT_ERROR_SYSTEM, "the device is lost");
    if (held + bytes > room)
        return WEFT_ERROR_MEMORY;
    held += block_bytes[obtained] = bytes;
    out->number = (uint64_t)obtained++;
    return WEFT_OK;
}

static void give_back(void *context, union pool_block block)
{
    (void)context;
    cr_assert_gt(block_bytes[block.number], 0);
    held -= block_bytes[block.number];
    block_bytes[block.number] = 0;
}

static void start(void)
{
    pool = pool_new((struct pool_supplier){obtain, give_back, NULL, DEVICE_BYTES});
}

static void end(void)
{
    pool_free(pool);
}

TestSuite(pool, .init = start, .fini = end);

static struct backend_memory *allocate(int64_t bytes)
{
    struct backend_memory *memory;
    cr_assert_eq(pool_allocate(pool, bytes, &memory), WEFT_OK, "%s", error_message());
    return memory;
}

static void expect_refusal(int64_t bytes, weft_status status, const char *words)
{
    struct backend_memory *memory;
    cr_assert_eq(pool_allocate(pool, bytes, &memory), status);
    cr_assert(strstr(error_message(), words), "%s", error_message());
}

Test(pool, shares_a_block_and_merges_neighbours)
{
    struct backend_memory *parts[] = {allocate(1), allocate(257), allocate(256), allocate(9)};
    static const int64_t offsets[] = {0, 256, 768, 1024};
    for (int i = 0; i < 4; i++)
        cr_assert_eq(parts[i]->offset, offsets[i]);
    pool_release(pool, parts[0]);
    pool_release(pool, parts[2]);
    pool_release(pool, parts[1]);
    struct backend_memory *joined = allocate(1024);
    cr_assert_eq(joined->offset, 0);
    cr_assert_eq(obtained, 1);
    pool_release(pool, joined);
    cr_assert_not(pool_trim(pool));
    pool_release(pool, parts[3]);
    cr_assert(pool_trim(pool));
    cr_assert_eq(held, 0);
}

Test(pool, reuses_a_large_block_only_for_a_like_size)
{
    pool_release(pool, allocate(4 * MB));
    pool_release(pool, allocate(4 * MB - 1000));
    cr_assert_eq(obtained, 1);
    pool_release(pool, allocate(2 * MB));
    cr_assert_eq(obtained, 2);
    cr_assert_eq(held, 6 * MB);
}

Test(pool, gives_back_the_oldest_past_the_limit)
{
    pool_release(pool, allocate(4 * MB));
    pool_release(pool, allocate(3 * MB));
    pool_release(pool, allocate(2 * MB));
    cr_assert_eq(held, 5 * MB);
    pool_release(pool, allocate(9 * MB));
    cr_assert_eq(held, 5 * MB);
}

Test(pool, makes_room_on_a_full_device)
{
    pool_release(pool, allocate(8 * MB));
    struct backend_memory *most = allocate(60 * MB);
    cr_assert_eq(held, 60 * MB);
    struct backend_memory *more = allocate(4 * MB - 512);
    struct backend_memory *last = allocate(512);
    cr_assert_eq(held, DEVICE_BYTES);
    pool_release(pool, last);
    pool_release(pool, more);
    expect_refusal(
        5 * MB, WEFT_ERROR_MEMORY,
        "5242880 bytes were asked for, and Weft's buffers hold 62914560 of its 67108864");
    pool_release(pool, most);
}

Test(pool, explains_refusals)
{
    room = 2 * MB;
    expect_refusal(3 * MB, WEFT_ERROR_MEMORY, "3145728 bytes were asked for");
    expect_refusal(INT64_MAX, WEFT_ERROR_MEMORY, "hold 0 of its 67108864");
    is_broken = true;
    expect_refusal(1, WEFT_ERROR_SYSTEM, "the device is lost");
}

static bool overlap(const struct backend_memory *a, const struct backend_memory *b)
{
    return a->block.number == b->block.number && a->offset < b->offset + b->bytes &&
           b->offset < a->offset + a->bytes;
}

Test(pool, never_hands_out_a_byte_twice)
{
    struct backend_memory *live[200] = {0};
    uint64_t state = 1;
    int faults = 0;
    for (int step = 0; step < 20000; step++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int slot = (int)((state >> 56) % COUNT_OF(live));
        int64_t bytes = 1 + (int64_t)((state >> 32 & 0x7ffff) >> (state >> 28 & 7));
        if (live[slot])
            pool_release(pool, live[slot]);
        const struct backend_memory *made = live[slot] = allocate(bytes);
        faults += made->bytes < bytes || made->offset % 256 ||
                  made->offset + made->bytes > block_bytes[made->block.number];
        for (int i = 0; i < COUNT_OF(live); i++)
            faults += i != slot && live[i] && overlap(live[i], made);
    }
    cr_assert_eq(faults, 0);
    for (int i = 0; i < COUNT_OF(live); i++)
        pool_release(pool, live[i]);
    pool_trim(pool);
    cr_assert_eq(held, 0);
}
