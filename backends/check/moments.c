#include "backends/check/moments.h"

#include <string.h>

bool moments_contain(const struct moments *set, uint64_t moment)
{
    int low = 0;
    for (int high = set->spans.count; low < high;) {
        int middle = (low + high) / 2;
        if (set->spans.items[middle].stop <= moment)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->spans.count && set->spans.items[low].start <= moment;
}

/* No span of the set starts later than this one. */
static void append(struct arena *arena, struct moments *set, struct span span)
{
    struct span *last = set->spans.count ? &set->spans.items[set->spans.count - 1] : NULL;
    if (!last || last->stop < span.start)
        VEC_PUSH(arena, &set->spans, span);
    else if (last->stop < span.stop)
        last->stop = span.stop;
}

void moments_add_latest(struct arena *arena, struct moments *set, struct span span)
{
    while (set->spans.count && set->spans.items[set->spans.count - 1].start >= span.start)
        set->spans.count--;
    if (span.start < span.stop)
        append(arena, set, span);
}

/* There may be a set for each element of a buffer, so a first copy gets no room to spare. */
static void copy(struct arena *arena, struct moments *to, const struct moments *from)
{
    int count = to->spans.count = from->spans.count;
    if (to->spans.capacity < count) {
        to->spans.capacity += count;
        to->spans.items = NEW_ARRAY(arena, struct span, (size_t)to->spans.capacity);
    }
    if (count)
        memcpy(to->spans.items, from->spans.items, (size_t)count * sizeof(struct span));
}

void moments_join(struct arena *arena, struct moments *set, const struct moments *other,
                  struct moments *scratch)
{
    const struct span *a = set->spans.items, *b = other->spans.items;
    scratch->spans.count = 0;
    for (int i = 0, j = 0; i < set->spans.count || j < other->spans.count;) {
        bool is_a = j == other->spans.count || (i < set->spans.count && a[i].start < b[j].start);
        append(arena, scratch, is_a ? a[i++] : b[j++]);
    }
    copy(arena, set, scratch);
}

void moments_coarsen(struct moments *set, int count)
{
    struct span *spans = set->spans.items, *kept = spans + set->spans.count - count;
    kept->start = spans->start;
    memmove(spans, kept, (size_t)count * sizeof *spans);
    set->spans.count = count;
}
