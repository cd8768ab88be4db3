/* The memory of a random program's C form: checked subscripts, and watches for what would make a
 * comparison unfair. A program that races or runs on and on is skipped. */
#include "oracle.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TRIPS = 2000000,
    MANY_ITEMS = -1,
};

struct history {
    int item; /* 0 if untouched */
    bool is_written, is_plain;
};

static struct watched {
    const char *block;
    size_t size;
    struct history *history;
} watched[MAX_ARGUMENTS];
static int watched_count, item, trips;
struct findings findings;
static jmp_buf skipped;
static const char *skip_reason;

static void skip(const char *reason)
{
    skip_reason = reason;
    longjmp(skipped, 1);
}

const char *run_oracle(const struct program *program, struct view *views)
{
    if (setjmp(skipped))
        return skip_reason;
    program->run(views);
    return NULL;
}

void watch(const char *block, size_t size)
{
    watched[watched_count++] = (struct watched){block, size, calloc(size, sizeof(struct history))};
}

void unwatch_all(void)
{
    while (watched_count)
        free(watched[--watched_count].history);
    trips = 0;
}

void start_item(void)
{
    item++;
}

void count_trip(void)
{
    if (++trips > MOST_TRIPS)
        skip("the program runs too long");
}

static void record(struct history *history, bool writes, bool is_atomic)
{
    history->item = !history->item || history->item == item ? item : MANY_ITEMS;
    history->is_written |= writes;
    history->is_plain |= !is_atomic;
    if (history->item == MANY_ITEMS && history->is_written && history->is_plain && !findings.fault)
        skip("the program races");
}

/* Out of range, a load gives 0 and a store is dropped. */
static void *touch(struct view view, bool writes, bool is_atomic)
{
    static _Alignas(8) char nowhere[MAX_ELEMENT_BYTES];
    if (!view.at)
        return memset(nowhere, 0, sizeof nowhere);
    for (const struct watched *each = watched; each < watched + watched_count; each++) {
        size_t offset = (size_t)view.at - (size_t)each->block;
        if (offset < each->size)
            record(&each->history[offset], writes, is_atomic);
    }
    return view.at;
}

const void *reading(struct view view)
{
    return touch(view, false, false);
}

void *writing(struct view view)
{
    return touch(view, true, false);
}

void *updating(struct view view)
{
    return touch(view, true, true);
}

struct view whole(void *at, long size, long rows, long columns)
{
    return (struct view){at, {rows, columns}, {size * columns, size}};
}

struct view part(struct view view, size_t offset, long size, long rows, long columns)
{
    return whole(view.at ? view.at + offset : NULL, size, rows, columns);
}

static struct view advance(struct view view, int axis, long index, bool is_valid)
{
    findings.fault |= !is_valid;
    view.at = is_valid && view.at ? view.at + index * view.strides[axis] : NULL;
    return view;
}

struct view pick(struct view view, int axis, long index)
{
    view = advance(view, axis, index, index >= 0 && index < view.extents[axis]);
    for (; axis + 1 < MAX_AXES; axis++) {
        view.extents[axis] = view.extents[axis + 1];
        view.strides[axis] = view.strides[axis + 1];
    }
    view.extents[MAX_AXES - 1] = 0;
    return view;
}

struct view cut(struct view view, long start, long stop)
{
    view = advance(view, 0, start, start >= 0 && start <= stop && stop <= view.extents[0]);
    view.extents[0] = view.at ? stop - start : 0;
    return view;
}

struct view copy(struct view to, struct view from, size_t size)
{
    for (long row = 0; row < to.extents[0]; row++)
        for (long column = 0; column < to.extents[1]; column++) {
            struct view element = advance(advance(from, 0, row, true), 1, column, true);
            memcpy(writing(pick(pick(to, 0, row), 0, column)), reading(element), size);
        }
    return to;
}

float note_f32(float x)
{
    findings.subnormal |= fpclassify(x) == FP_SUBNORMAL;
    return x;
}

double note_f64(double x)
{
    findings.subnormal |= fpclassify(x) == FP_SUBNORMAL;
    return x;
}
