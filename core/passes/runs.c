#include "passes/runs.h"

enum {
    MOST_OPEN_RUNS = 64,
    LONGEST_RUN = 512
};

struct finder {
    struct arena *arena;
    const bool *is_live;
    struct run_list all;
};

struct open_runs {
    struct run *runs[MOST_OPEN_RUNS];
    int count;
};

static const struct ir_node *offset_of(const struct ir_node *access)
{
    return access->operands[access->operand_count - 1];
}

static bool adds_constant(const struct ir_node *offset)
{
    return ir_is_op(offset, OP_ADD) && offset->operands[1]->kind == IR_CONSTANT;
}

const struct ir_node *base_of(const struct ir_node *access)
{
    const struct ir_node *offset = offset_of(access);
    return offset->kind == IR_CONSTANT ? NULL
           : adds_constant(offset)     ? offset->operands[0]
                                       : offset;
}

int64_t displacement_of(const struct ir_node *access)
{
    const struct ir_node *offset = offset_of(access);
    offset = adds_constant(offset) ? offset->operands[1] : offset;
    return offset->kind == IR_CONSTANT ? (int64_t)offset->bits : 0;
}

static bool reaches(const struct run *run, const struct ir_node *access)
{
    VEC_EACH (member, &run->accesses)
        if (displacement_of(*member) == displacement_of(access))
            return true;
    return false;
}

static bool can_join(const struct run *run, const struct ir_node *access)
{
    const struct ir_node *first = run->accesses.items[0];
    if (access->kind != first->kind || access->array != first->array ||
        run->accesses.count == LONGEST_RUN || access->operands[0] != first->operands[0] ||
        base_of(access) != base_of(first))
        return false;
    VEC_EACH (stored, &run->stored)
        if (*stored == displacement_of(access))
            return false;
    return access->kind == IR_LOAD || !reaches(run, access);
}

static bool may_overlap(const struct ir_array *a, const struct ir_array *b)
{
    return a == b || (a->space == SPACE_GLOBAL && b->space == SPACE_GLOBAL &&
                      (a->param == b->param || !(a->is_exclusive && b->is_exclusive)));
}

/* Whether `access` must not be moved across `node`. */
static bool stands_between(const struct ir_node *node, const struct ir_node *access)
{
    if (node->kind == IR_EXIT || access->array->is_immutable)
        return node->kind == IR_EXIT;
    for (int region = 0; region < ir_region_count(node); region++)
        IR_EACH (inner, &node->control->regions[region])
            if (stands_between(inner, access))
                return true;
    if (node->kind == IR_BARRIER || node->kind == IR_ATOMIC)
        return true;
    return ir_is_access(node) && !node->array->is_immutable &&
           may_overlap(node->array, access->array) &&
           (node->kind == IR_STORE || access->kind == IR_STORE);
}

static bool can_start_run(const struct ir_node *node)
{
    return (node->kind == IR_LOAD || node->kind == IR_STORE) &&
           (node->array->space == SPACE_GLOBAL || node->array->space == SPACE_LOCAL) &&
           displacement_of(node) > INT32_MIN / 2 && displacement_of(node) < INT32_MAX / 2;
}

/* From the same base, another displacement is another element, as in `p.x += 1; p.y += 1`. */
static bool outlasts(struct finder *f, struct run *run, const struct ir_node *node)
{
    const struct ir_node *first = run->accesses.items[0];
    if (!can_start_run(node) || node->array != first->array || base_of(node) != base_of(first))
        return !stands_between(node, first);
    if (first->kind == IR_STORE)
        return !reaches(run, node);
    if (node->kind == IR_STORE)
        VEC_PUSH(f->arena, &run->stored, displacement_of(node));
    return run->stored.count < LONGEST_RUN;
}

static void note_node(struct finder *f, struct open_runs *open, const struct ir_node *node)
{
    struct run *joined = NULL;
    int kept = 0;
    for (int i = 0; i < open->count; i++) {
        struct run *run = open->runs[i];
        joined = !joined && can_start_run(node) && can_join(run, node) ? run : joined;
        if (run == joined || outlasts(f, run, node))
            open->runs[kept++] = run;
    }
    open->count = kept;
    if (!can_start_run(node))
        return;
    if (!joined) {
        joined = NEW(f->arena, struct run);
        VEC_PUSH(f->arena, &f->all.runs, joined);
        open->runs[open->count < MOST_OPEN_RUNS ? open->count++
                                                : f->all.runs.count % MOST_OPEN_RUNS] = joined;
    }
    VEC_PUSH(f->arena, &joined->accesses, node);
}

static void find_in_block(struct finder *f, const struct ir_block *block)
{
    struct open_runs *open = NEW(f->arena, struct open_runs);
    IR_EACH (node, block) {
        if (!f->is_live[node->id] || ir_is_pure(node))
            continue;
        note_node(f, open, node);
        for (int region = 0; region < ir_region_count(node); region++)
            find_in_block(f, &node->control->regions[region]);
    }
}

struct run_list find_runs(const struct ir_kernel *kernel, const bool *is_live)
{
    struct finder f = {kernel->scratch, is_live};
    find_in_block(&f, &kernel->body->root);
    return f.all;
}

static bool is_free_within(const struct ir_node *access, struct chunk *const *chunks,
                           const struct chunk *chunk)
{
    int64_t at = displacement_of(access) - chunk->first;
    return !chunks[access->id] && at >= 0 && at < chunk->length;
}

struct chunk chunk_at(const struct run *run, struct chunk *const *chunks, int64_t first, int length)
{
    struct chunk chunk = {first, length};
    VEC_EACH (access, &run->accesses) {
        if (!is_free_within(*access, chunks, &chunk))
            continue;
        const struct ir_node **member = &chunk.members[displacement_of(*access) - first];
        chunk.used += !*member;
        *member = *access;
        chunk.place = chunk.place && (*access)->kind == IR_LOAD ? chunk.place : *access;
    }
    return chunk;
}

void take_chunk(struct arena *arena, const struct run *run, struct chunk **chunks,
                const struct chunk *chunk)
{
    struct chunk *kept = arena_copy(arena, chunk, sizeof *chunk);
    VEC_EACH (access, &run->accesses)
        if (is_free_within(*access, chunks, chunk))
            chunks[(*access)->id] = kept;
}
