/* Transposing and reducing, for which items hand each other elements. Both go through a bounded
 * piece of local memory, in as many rounds as that takes. */
#include "passes/tiles/expansion.h"

enum {
    THREADS_WORDS = 2048,
    LANES_WORDS = 16 << 10,
    BANKS = 32
};

static int exchange_words(const struct expansion *x)
{
    return is_on_threads(x) ? THREADS_WORDS : LANES_WORDS;
}

/* Whether the element's turn is this round, and then `at` is its place. */
static struct ir_node *find_turn(struct expansion *x, struct ir_node *round, int words,
                                 struct ir_node **at)
{
    struct ir_builder *b = x->b;
    struct ir_node *turn = round ? ir_binary_with(b, OP_SHR, *at, log2_of(words)) : NULL;
    *at = round ? ir_binary_with(b, OP_AND, *at, words - 1) : *at;
    if (is_on_threads(x)) /* so that a column is spread over the banks */
        *at = ir_binary(b, OP_ADD, *at, ir_binary_with(b, OP_SHR, *at, log2_of(BANKS)));
    return round ? ir_binary(b, OP_EQ, turn, round) : ir_bool(b, true);
}

static struct ir_node *row_major(struct expansion *x, const struct spot *spot, enum side slow,
                                 int row_length)
{
    struct ir_node *row = coordinate_of(x, spot, slow);
    return scale_and_add(x, row, row_length, coordinate_of(x, spot, !slow));
}

void expand_transpose(struct expansion *x, const struct ir_node *step)
{
    struct ir_builder *b = x->b;
    const struct ir_node *source = step->operands[0];
    const int *from = source->tile->shape;
    const struct ir_array *fragment = give_fragment(x, step);
    int count = from[ROWS] * from[COLUMNS], words = least_of(count, exchange_words(x));
    const struct ir_array *scratch = scratch_for(x, step->type, words + words / BANKS);
    struct ir_node *round = count > words ? count_to(x, count / words) : NULL;
    ir_barrier(b, false);
    struct spot spot = begin_own(x, from);
    struct ir_node *at = row_major(x, &spot, ROWS, from[COLUMNS]);
    struct ir_node *puts = find_turn(x, round, words, &at);
    puts = ir_binary(b, OP_AND, puts, is_owner(x, from));
    word_store(x, scratch, puts, at, element_of(x, source, spot));
    end_loops(x, SIDES);
    ir_barrier(b, false);
    spot = begin_own(x, step->tile->shape);
    at = row_major(x, &spot, COLUMNS, from[COLUMNS]);
    ir_begin_if(b, find_turn(x, round, words, &at));
    fragment_store(x, fragment, spot.own, word_load(x, scratch, at, step->type));
    ir_end_then(b);
    end_loops(x, SIDES + (round != NULL));
    facts_of_tile(x, step)->fragment = fragment;
}

struct reduction {
    const struct ir_node *step, *source;
    const struct ir_array *fragment;
    enum side along;
    int count; /* of results that an item keeps */
};

static struct spot spot_of(struct expansion *x, const struct reduction *r, struct ir_node *result,
                           struct ir_node *term)
{
    return r->along == ROWS ? own_spot(x, r->source->tile->shape, term, result)
                            : own_spot(x, r->source->tile->shape, result, term);
}

static struct ir_node *reduce_own(struct expansion *x, const struct reduction *r,
                                  struct ir_node *result)
{
    struct ir_builder *b = x->b;
    struct ir_node *total = element_of(x, r->source, spot_of(x, r, result, ir_long(b, 0)));
    struct ir_node *range[] = {ir_long(b, 1), NULL, ir_long(b, 1)};
    range[1] = ir_long(b, own_count(x, r->along, r->source->tile->shape[r->along]));
    const struct ir_control *loop = ir_begin_loop(b, &total, 1, range);
    struct ir_node *term = element_of(x, r->source, spot_of(x, r, result, loop->counter));
    total = ir_binary(b, r->step->op, loop->params[0], term);
    ir_end_loop(b, &total);
    return loop->results[0];
}

struct ir_node *swap_with_lane(struct expansion *x, struct ir_node *value, unsigned bit)
{
    struct ir_node *lane = ir_convert(x->b, item_field(x, 0, log2_of(SUBGROUP_ITEMS)), SCALAR_I32);
    return ir_collective(x->b, SUBGROUP_SHUFFLE, value, ir_binary_with(x->b, OP_XOR, lane, bit));
}

static struct ir_node *reduce_by_shuffles(struct expansion *x, enum op op, struct ir_node *total,
                                          unsigned bits)
{
    for (; bits; bits &= bits - 1)
        total = ir_binary(x->b, op, total, swap_with_lane(x, total, bits & -bits));
    return total;
}

/* Every item reads all its partners' values, in one order. */
static struct ir_node *reduce_partners(struct expansion *x, const struct reduction *r,
                                       const struct ir_array *scratch, struct ir_node *row,
                                       unsigned bits)
{
    struct ir_builder *b = x->b;
    unsigned others = ((1U << log2_of(x->items)) - 1) & ~bits;
    struct ir_node *first = ir_binary(b, OP_ADD, row, ir_binary_with(b, OP_AND, x->item, others));
    struct ir_node *total = word_load(x, scratch, first, r->step->type);
    for (unsigned partner = bits & -bits; partner; partner = (partner - bits) & bits) {
        struct ir_node *at = ir_binary_with(b, OP_ADD, first, partner);
        total = ir_binary(b, r->step->op, total, word_load(x, scratch, at, r->step->type));
    }
    return total;
}

static void reduce_in_memory(struct expansion *x, const struct reduction *r, unsigned bits)
{
    int batch = least_of(r->count, 1 << log2_of(exchange_words(x) / x->items));
    const struct ir_array *scratch = scratch_for(x, r->step->type, (int64_t)batch * x->items);
    struct ir_node *zero = ir_long(x->b, 0), *round = count_to(x, r->count / batch);
    for (int reads = 0; reads < 2; reads++) {
        ir_barrier(x->b, false);
        struct ir_node *result = count_to(x, batch), *own[SIDES] = {zero, zero};
        struct ir_node *row = ir_binary_with(x->b, OP_MUL, result, x->items);
        own[!r->along] = scale_and_add(x, round, batch, result);
        if (reads)
            fragment_store(x, r->fragment, own, reduce_partners(x, r, scratch, row, bits));
        else
            word_store(x, scratch, ir_bool(x->b, true), ir_binary(x->b, OP_ADD, row, x->item),
                       fragment_load(x, r->fragment, own, r->step->type));
        end_loops(x, 1);
    }
    end_loops(x, 1);
}

void expand_reduction(struct expansion *x, const struct ir_node *step)
{
    enum side along = step->tile->side;
    struct reduction r = {step, step->operands[0], give_fragment(x, step), along,
                          own_count(x, !along, step->tile->shape[!along])};
    unsigned bits = item_bits(x, along, r.source->tile->shape[along]);
    unsigned shuffled = has_hardware_subgroups(x->b->kernel) ? bits % SUBGROUP_ITEMS : 0;
    for (struct ways ways = {r.source}; next_way(x, &ways);) {
        struct ir_node *own[SIDES] = {ir_long(x->b, 0), ir_long(x->b, 0)};
        own[!along] = count_to(x, r.count);
        struct ir_node *total = reduce_own(x, &r, own[!along]);
        fragment_store(x, r.fragment, own, reduce_by_shuffles(x, step->op, total, shuffled));
        end_loops(x, 1);
    }
    if (bits != shuffled)
        reduce_in_memory(x, &r, bits & ~shuffled);
    facts_of_tile(x, step)->fragment = r.fragment;
}
