#include "backends/check/finding.h"

#include "runtime/report.h"

#include <inttypes.h>
#include <string.h>

static const char *const verbs[] = {
    [ACCESS_READ] = "reads",
    [ACCESS_WRITE] = "writes",
    [ACCESS_ATOMIC_READ] = "atomically reads",
    [ACCESS_ATOMIC_WRITE] = "atomically writes",
};

static const struct origin *origin_of(const struct machine *machine, struct access access)
{
    return &machine->program->origins.items[access.origin];
}

static const struct placement *array_of(const struct machine *machine, struct access access)
{
    return &machine->program->arrays.items[origin_of(machine, access)->array];
}

/* Its coordinates in the range, as a bounds error gives them. */
static const char *name_item(const struct machine *machine, struct access access)
{
    const struct program *program = machine->program;
    int64_t group = access.item / program->group_items, local = access.item % program->group_items;
    int64_t coordinates[MAX_RANK];
    for (int axis = program->rank; axis-- > 0;) {
        int size = program->group_size[axis];
        int64_t offset = group % machine->group_counts[axis] * size + local % size;
        coordinates[axis] =
            (int64_t)((uint64_t)machine->dispatch->frame[FRAME_RANGE_LO + axis] + (uint64_t)offset);
        group /= machine->group_counts[axis];
        local /= size;
    }
    struct text name = {machine->arena};
    report_add_work_item(&name, coordinates, program->rank);
    return text_string(&name);
}

/* A member's subscripts may belong to any part of its name, so they stand apart. */
static const char *name_element(const struct machine *machine, struct access now)
{
    const struct placement *array = array_of(machine, now);
    const struct item *item = &machine->items[now.item % machine->program->group_items];
    bool is_member = strchr(array->name, '.');
    if (array->rank == 0)
        return arena_format(machine->arena, "%s%s", array->name,
                            array->space == SPACE_GLOBAL && !is_member ? "[]" : "");
    struct text name = {machine->arena};
    text_format(&name, "%s%s[", array->name, is_member ? " at " : "");
    for (int axis = 0; axis < array->rank; axis++)
        text_format(&name, "%s%" PRId64, axis ? ", " : "",
                    (int64_t)item->registers[origin_of(machine, now)->subscripts[axis]].bits);
    text_add(&name, "]");
    return text_string(&name);
}

static const char *advise(const struct program *program, struct access a, struct access b)
{
    if (!program->is_grouped)
        return "work-items run in no set order, so write to elements that no other touches, or "
               "make both accesses atomic";
    if (a.item / program->group_items == b.item / program->group_items)
        return "they are in one group, so put @synchronize() between the accesses, or make both "
               "atomic";
    return "they are in different groups, so order the accesses with @release and @acquire or two "
           "launches, or make both atomic";
}

static const char *error_at(struct arena *arena, struct location at, const char *message)
{
    struct text out = {arena};
    diagnostic_add(&out, at, "error", message);
    return text_string(&out);
}

const char *describe_race(const struct machine *machine, struct access now, struct access earlier)
{
    struct arena *arena = machine->arena;
    struct location other_at = origin_of(machine, earlier)->at;
    const char *other =
        arena_format(arena, "%s %s it", name_item(machine, earlier), verbs[earlier.kind]);
    const char *other_name = array_of(machine, earlier)->name;
    if (strcmp(other_name, array_of(machine, now)->name) != 0)
        other = arena_format(arena, "%s through %s", other, other_name);
    const char *error = arena_format(arena, "data race on %s: %s of %s %s it, and %s at line %u",
                                     name_element(machine, now), name_item(machine, now),
                                     machine->program->name, verbs[now.kind], other, other_at.line);
    struct text out = {arena};
    text_format(&out, "%s\n", error_at(arena, origin_of(machine, now)->at, error));
    diagnostic_add(
        &out, other_at, "note",
        arena_format(arena, "%s here; %s", other, advise(machine->program, now, earlier)));
    return text_string(&out);
}

const char *describe_unwritten(const struct machine *machine, struct access now)
{
    const char *error = arena_format(
        machine->arena,
        "%s is read before its group has written it, in %s of %s; @localmem is not initialised, so "
        "store to it first",
        name_element(machine, now), name_item(machine, now), machine->program->name);
    return error_at(machine->arena, origin_of(machine, now)->at, error);
}

const char *describe_parting(const struct machine *machine, const struct instruction *stop)
{
    const char *error = arena_format(
        machine->arena,
        "only some work-items of a group of %s reach this %s; look for a race on the memory that "
        "decides whether they do",
        machine->program->name,
        stop->code == DO_BARRIER ? "@synchronize()" : collective_table[stop->op].name);
    return error_at(machine->arena, machine->program->origins.items[stop->origin].at, error);
}
