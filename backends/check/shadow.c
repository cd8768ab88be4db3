#include "backends/check/shadow.h"

#include "runtime/heap.h"

enum {
    PAGE_ELEMENTS = 128
};

/* Of all the scalars of one size in a block of memory. Views of one buffer agree on its type, so
 * scalars of different sizes overlap only if the user has wrapped one memory as two types. */
struct shadow {
    const char *start;
    int element_shift;
    union history **pages;
};

static struct backend_memory block_of(const struct machine *machine, int array)
{
    const struct placement *placement = &machine->program->arrays.items[array];
    if (placement->space == SPACE_LOCAL)
        return (struct backend_memory){machine->arrays[array].start, placement->bytes};
    bool is_buffer = placement->space == SPACE_GLOBAL && !placement->is_log;
    const struct backend_memory *memory =
        is_buffer ? machine->buffers[placement->buffer].memory : NULL;
    return memory ? *memory : (struct backend_memory){0};
}

static bool do_overlap(struct backend_memory a, struct backend_memory b)
{
    return a.size && b.size && a.bytes < b.bytes + b.size && b.bytes < a.bytes + a.size;
}

/* The block, with all that overlap it: the user may have wrapped one memory several times. */
static struct backend_memory widened(const struct machine *machine, struct backend_memory block)
{
    for (int i = 0; i < machine->program->arrays.count; i++) {
        struct backend_memory other = block_of(machine, i);
        if (!do_overlap(block, other))
            continue;
        char *start = other.bytes < block.bytes ? other.bytes : block.bytes;
        char *end = block.bytes + block.size, *others_end = other.bytes + other.size;
        int64_t size = (others_end > end ? others_end : end) - start;
        if (size > block.size)
            return widened(machine, (struct backend_memory){start, size});
    }
    return block;
}

static struct shadow *shadow_new(struct arena *arena, struct backend_memory block,
                                 int element_bytes)
{
    size_t page_count = (size_t)(block.size / element_bytes / PAGE_ELEMENTS + 1);
    struct shadow shadow = {block.bytes, __builtin_ctz((unsigned)element_bytes),
                            NEW_ARRAY(arena, union history *, page_count)};
    return arena_copy(arena, &shadow, sizeof shadow);
}

struct shadow **shadows_new(const struct machine *machine)
{
    const struct placement *arrays = machine->program->arrays.items;
    int count = machine->program->arrays.count;
    struct shadow **shadows = NEW_ARRAY(machine->arena, struct shadow *, (size_t)count);
    for (int i = 0; i < count; i++) {
        struct backend_memory block = block_of(machine, i);
        if (shadows[i] || !block.bytes ||
            (arrays[i].space == SPACE_GLOBAL && !arrays[i].is_written))
            continue;
        block = widened(machine, block);
        struct shadow *shadow = shadow_new(machine->arena, block, arrays[i].element_bytes);
        for (int j = 0; j < count; j++)
            if (!arrays[j].is_immutable && arrays[j].element_bytes == arrays[i].element_bytes &&
                do_overlap(block_of(machine, j), block))
                shadows[j] = shadow;
    }
    return shadows;
}

union history *shadow_history(struct arena *arena, struct shadow *shadow, const char *element)
{
    size_t index = (size_t)(element - shadow->start) >> shadow->element_shift;
    union history **page = &shadow->pages[index / PAGE_ELEMENTS];
    if (!*page)
        *page = NEW_ARRAY(arena, union history, PAGE_ELEMENTS);
    return *page + index % PAGE_ELEMENTS;
}

static struct access_list *list_of(const union history *history)
{
    return history->only.moment ? NULL : history->list;
}

int history_accesses(union history *history, struct access **accesses)
{
    const struct access_list *list = list_of(history);
    *accesses = list ? list->accesses.items : &history->only;
    return list ? list->accesses.count : history->only.moment != 0;
}

void history_add(struct arena *arena, union history *history, int count, struct access access)
{
    struct access_list *list = list_of(history);
    if (!list && count == 0) {
        history->only = access;
        return;
    }
    if (!list) {
        list = NEW(arena, struct access_list);
        VEC_PUSH(arena, &list->accesses, history->only);
        *history = (union history){.list = list};
    }
    list->accesses.count = count;
    VEC_PUSH(arena, &list->accesses, access);
}
