/* Turns gathers and scatters that together cover whole vectors of memory into moves of those, and
 * shuffles. There are two patterns. *Interleaved*: each lane has a short record, right after the
 * lane before's. *Square*: each lane reaches a whole vector's worth, anywhere, as in a transpose.
 */
#include "passes/runs.h"
#include "passes/widen.h"

enum {
    MOST_LANES = 16,
    LONGEST_RECORD = 16
};

/* 0 unless neighbouring lanes are a short way apart. Whole vectors are better moved as squares. */
static int record_length(const struct widener *w, const struct ir_node *access)
{
    struct variation variation = w->variation[base_of(access)->id];
    return !variation.is_arbitrary && variation.step <= LONGEST_RECORD && variation.step > 0 &&
                   variation.step % w->lanes
               ? (int)variation.step
               : 0;
}

/* With both its ends among the members, a gap is part of the same array. */
static bool is_covered(const struct chunk *chunk, bool allows_gaps)
{
    return chunk->used == chunk->length ||
           (allows_gaps && chunk->members[0] && chunk->members[chunk->length - 1]);
}

void choose_chunks(struct widener *w)
{
    const struct ir_kernel *kernel = w->b->kernel;
    w->chunks = NEW_ARRAY(kernel->scratch, struct chunk *, (size_t)w->rw.old->node_count);
    struct run_list list = find_runs(kernel, w->rw.is_live);
    VEC_EACH (run, &list.runs) {
        const struct ir_node *first = (*run)->accesses.items[0];
        if (!base_of(first) || !varies(w->variation, base_of(first)) ||
            !ir_is_constant(first->operands[0], 1) ||
            scalar_table[first->type].size * w->lanes > kernel->target->vector_bytes)
            continue;
        int record = record_length(w, first);
        VEC_EACH (access, &(*run)->accesses) {
            struct chunk chunk =
                chunk_at(*run, w->chunks, displacement_of(*access), record ? record : w->lanes);
            if (record != 1 && is_covered(&chunk, record && first->array->is_immutable))
                take_chunk(kernel->scratch, *run, w->chunks, &chunk);
        }
    }
}

static struct ir_node *shuffle(struct widener *w, struct ir_node *x, struct ir_node *y,
                               const uint8_t *picks)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers fill every row that they pass */
    struct ir_node like = {IR_SHUFFLE, x->type, w->lanes,
                           .picks = arena_copy(w->b->kernel->arena, picks, (size_t)w->lanes)};
    return ir_add(w->b, &like, IR_OPERANDS(x, y));
}

/* Swaps ever smaller blocks across the diagonal, in each square that `count` rows make. */
static void transpose(struct widener *w, struct ir_node **rows, int count)
{
    for (int block = count / 2; block > 0; block /= 2) {
        uint8_t picks[2][MOST_LANES];
        for (int lane = 0; lane < w->lanes; lane++) {
            picks[0][lane] = (uint8_t)(lane & block ? w->lanes + lane - block : lane);
            picks[1][lane] = (uint8_t)(picks[0][lane] + block);
        }
        for (int row = 0; row < count; row++) {
            struct ir_node *upper = rows[row];
            if (row & block)
                continue;
            rows[row] = shuffle(w, upper, rows[row + block], picks[0]);
            rows[row + block] = shuffle(w, upper, rows[row + block], picks[1]);
        }
    }
}

/* The vector whose lane l is element `from[l]` of the sources, laid end to end. */
static struct ir_node *collect(struct widener *w, struct ir_node *const *sources, int count,
                               const int *from)
{
    struct ir_node *result = NULL;
    uint8_t picks[MOST_LANES] = {0};
    int first = -1;
    for (int source = 0; source < count; source++) {
        bool is_used = false;
        for (int lane = 0; lane < w->lanes; lane++) {
            int owner = from[lane] / w->lanes, place = from[lane] % w->lanes;
            is_used |= owner == source;
            picks[lane] = (uint8_t)(owner == source             ? w->lanes + place
                                    : owner == first && !result ? place
                                                                : lane);
        }
        if (is_used && first >= 0)
            result = shuffle(w, result ? result : sources[first], sources[source], picks);
        first = is_used && first < 0 ? source : first;
    }
    for (int lane = 0; lane < w->lanes; lane++)
        picks[lane] = (uint8_t)(from[lane] % w->lanes);
    return result ? result : shuffle(w, sources[first], sources[first], picks);
}

/* In records of odd length, one member's elements all lie in different lanes of memory's vectors.
 * So they can be blended where they are, which is cheap, and put in order by one shuffle. */
static void deinterleave(struct widener *w, struct ir_node *const *vectors, int length,
                         struct ir_node **members)
{
    for (int member = 0; member < length; member++) {
        int from[MOST_LANES], order[MOST_LANES];
        for (int lane = 0; lane < w->lanes; lane++) {
            int element = lane * length + member;
            order[lane] = length % 2 ? element % w->lanes : lane;
            from[order[lane]] = element;
        }
        members[member] = collect(w, vectors, length, from);
        if (length % 2)
            members[member] = collect(w, &members[member], 1, order);
    }
}

static void interleave(struct widener *w, struct ir_node **members, int length,
                       struct ir_node **vectors)
{
    int from[MOST_LANES];
    for (int member = 0; member < length && length % 2; member++) {
        for (int lane = 0; lane < w->lanes; lane++)
            from[(lane * length + member) % w->lanes] = lane;
        members[member] = collect(w, &members[member], 1, from);
    }
    for (int vector = 0; vector < length; vector++) {
        for (int lane = 0; lane < w->lanes; lane++) {
            int element = vector * w->lanes + lane;
            from[lane] = element % length * w->lanes + (length % 2 ? lane : element / length);
        }
        vectors[vector] = collect(w, members, length, from);
    }
}

/* Records that divide a vector stand side by side in squares. Once those are transposed, each
 * member has a vector to itself, in which item `i` has this lane. */
static int lane_in_squares(const struct widener *w, int length, int i)
{
    int per_vector = w->lanes / length;
    return i % per_vector * length + i / per_vector;
}

static void reorder(struct widener *w, struct ir_node **members, int length, bool is_loaded)
{
    int from[MOST_LANES];
    for (int i = 0; i < w->lanes; i++) {
        int lane = lane_in_squares(w, length, i);
        from[is_loaded ? i : lane] = is_loaded ? lane : i;
    }
    for (int member = 0; member < length && length < w->lanes; member++)
        members[member] = collect(w, &members[member], 1, from);
}

/* The chunk's i-th vector of memory. `value` is NULL for a load. */
static struct ir_node *move_vector(struct widener *w, const struct chunk *chunk, int i,
                                   struct ir_node *value)
{
    struct ir_builder *b = w->b;
    bool is_square = !record_length(w, chunk->place);
    struct ir_node *offset =
        lane_of(w, base_of(chunk->place), ir_integer(b, SCALAR_I32, is_square ? i : 0), 0);
    offset = ir_binary_with(b, OP_ADD, offset, chunk->first);
    offset = ir_binary_with(b, OP_ADD, ir_convert(b, offset, SCALAR_I64),
                            is_square ? 0 : (int64_t)i * w->lanes);
    struct ir_node like = *chunk->place;
    like.lanes = w->lanes;
    return value ? ir_add(b, &like, IR_OPERANDS(w->mask, value, offset))
                 : ir_add(b, &like, IR_OPERANDS(w->mask, offset));
}

static void load_chunk(struct widener *w, struct chunk *chunk)
{
    struct ir_node *vectors[LONGEST_CHUNK] = {0};
    for (int i = 0; i < chunk->length; i++)
        chunk->values[i] = vectors[i] = move_vector(w, chunk, i, NULL);
    if (w->lanes % chunk->length) {
        deinterleave(w, vectors, chunk->length, chunk->values);
    } else {
        transpose(w, chunk->values, chunk->length);
        reorder(w, chunk->values, chunk->length, true);
    }
}

static void store_chunk(struct widener *w, struct chunk *chunk)
{
    struct ir_node *vectors[LONGEST_CHUNK] = {0};
    for (int i = 0; i < chunk->length; i++)
        chunk->values[i] = vectors[i] = vector_of(w, chunk->members[i]->operands[1]);
    if (w->lanes % chunk->length) {
        interleave(w, chunk->values, chunk->length, vectors);
    } else {
        reorder(w, vectors, chunk->length, false);
        transpose(w, vectors, chunk->length);
    }
    for (int i = 0; i < chunk->length; i++)
        move_vector(w, chunk, i, vectors[i]);
}

bool widen_chunk(struct widener *w, const struct ir_node *access)
{
    struct chunk *chunk = w->chunks[access->id];
    if (!chunk || !ir_is_constant(w->mask, 1))
        return false;
    if (access == chunk->place)
        (access->kind == IR_LOAD ? load_chunk : store_chunk)(w, chunk);
    return access->kind == IR_STORE ||
           rewrite_as(&w->rw, access, chunk->values[displacement_of(access) - chunk->first]);
}
