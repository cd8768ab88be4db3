/* The memory of a random program's C form: checked subscripts, and watches for what would make a
 * comparison unfair. A program that races, reads unwritten memory or runs on and on is refused. */
#include "oracle.h"

#include "groups.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TRIPS = 2000000,
    MOST_WATCHED = 64,
    MANY_USERS = -1,
};

struct uses {
    int user; /* 0 if untouched */
    bool is_written, is_plain;
};

struct history {
    struct uses by_groups, by_items;
    int phase; /* to which `by_items` belongs */
};

static struct watched {
    const char *block;
    size_t size;
    struct history *history;
    bool is_local;
} watched[MOST_WATCHED];
static int watched_count, group, phase, trips;
struct findings findings;
static jmp_buf refused;
static const char *refusal;

void refuse(const char *reason)
{
    refusal = reason;
    if (self)
        abandon_groups();
    else
        longjmp(refused, 1);
}

const char *run_oracle(const struct program *program, struct view *views)
{
    refusal = NULL;
    if (!setjmp(refused))
        program->run(views);
    return refusal;
}

void watch(const char *block, size_t size)
{
    watched[watched_count++] = (struct watched){block, size, calloc(size, sizeof(struct history))};
}

static const struct watched *watcher_of(const void *at)
{
    for (const struct watched *each = watched; each < watched + watched_count; each++)
        if ((size_t)at - (size_t)each->block < each->size)
            return each;
    return NULL;
}

void watch_local(const void *block, size_t size)
{
    if (watcher_of(block))
        return;
    if (watched_count == MOST_WATCHED)
        refuse("the program has too many local arrays");
    watch(block, size);
    watched[watched_count - 1].is_local = true;
}

void unwatch_all(void)
{
    while (watched_count)
        free(watched[--watched_count].history);
    trips = 0;
}

void start_group(void)
{
    group++;
    start_phase();
}

void start_phase(void)
{
    phase++;
}

void count_trip(void)
{
    if (++trips > MOST_TRIPS) {
        findings.long_run = true;
        refuse("the program runs too long");
    }
}

static void add_use(struct uses *uses, int user, bool writes, bool is_atomic)
{
    uses->user = !uses->user || uses->user == user ? user : MANY_USERS;
    uses->is_written |= writes;
    uses->is_plain |= !is_atomic;
    if (uses->user == MANY_USERS && uses->is_written && uses->is_plain && !findings.fault)
        refuse("the program races");
}

static void record(struct history *history, bool is_local, bool writes, bool is_atomic)
{
    if (is_local && history->by_groups.user != group) {
        if ((!writes || is_atomic) && !findings.fault)
            refuse("the program reads unwritten local memory");
        history->by_groups = (struct uses){0};
    }
    add_use(&history->by_groups, group, writes, is_atomic);
    if (!self)
        return;
    if (history->phase != phase)
        *history = (struct history){history->by_groups, .phase = phase};
    add_use(&history->by_items, (int)self->flat_local + 1, writes, is_atomic);
}

/* Out of range, a load gives 0 and a store is dropped. */
static void *touch(struct view view, size_t size, bool writes, bool is_atomic)
{
    static _Alignas(8) char nowhere[MAX_ELEMENT_BYTES];
    if (!view.at)
        return memset(nowhere, 0, sizeof nowhere);
    const struct watched *in = watcher_of(view.at);
    for (size_t byte = 0; in && byte < size; byte++)
        record(&in->history[view.at + byte - in->block], in->is_local, writes, is_atomic);
    return view.at;
}

const void *reading(struct view view, size_t size)
{
    return touch(view, size, false, false);
}

void *writing(struct view view, size_t size)
{
    return touch(view, size, true, false);
}

void *updating(struct view view, size_t size)
{
    return touch(view, size, true, true);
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
            memcpy(writing(pick(pick(to, 0, row), 0, column), size), reading(element, size), size);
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
