/* Merges a thread's accesses to neighbouring elements into single ones of 8 or 16 bytes, where
 * their address is sure to be aligned. That may rest on guards, such as a row's length being a
 * multiple of 4. */
#include "passes/operands.h"
#include "passes/runs.h"

enum {
    NARROWEST_BYTES = 8,
    FUEL = 96
};

/* The greatest power of two, up to `wanted`, that is sure to divide the value. */
static int known_factor(struct ir_kernel *kernel, const struct ir_node *value, int wanted,
                        int *fuel)
{
    if (wanted == 1 || --*fuel < 0 || !scalar_in(value->type, SCALARS_INTEGER))
        return 1;
    if (value->kind == IR_CONSTANT)
        return 1 << __builtin_ctzll(value->bits | (uint64_t)wanted);
    struct ir_node *const *x = value->operands;
    if (ir_is_op(value, OP_MUL)) {
        int side = x[1]->kind == IR_CONSTANT || x[0]->is_uniform;
        int first = known_factor(kernel, x[side], wanted, fuel);
        return first * known_factor(kernel, x[!side], wanted / first, fuel);
    }
    if (value->is_uniform) {
        int step = ir_step_of(kernel, value);
        return step >= 0 && launch_has_multiple(kernel, step, wanted) ? wanted : 1;
    }
    if (value->kind == IR_PARAM && value->index == COUNTER_SLOT) {
        x = ir_loop_range(value->owner);
        return known_factor(kernel, x[0], known_factor(kernel, x[2], wanted, fuel), fuel);
    }
    if (ir_is_op(value, OP_CONVERT) || ir_is_op(value, OP_NEG))
        return known_factor(kernel, x[0], wanted, fuel);
    if (ir_is_op(value, OP_ADD) || ir_is_op(value, OP_SUB) || ir_is_op(value, OP_MIN) ||
        ir_is_op(value, OP_MAX))
        return known_factor(kernel, x[1], known_factor(kernel, x[0], wanted, fuel), fuel);
    return 1;
}

/* A gap before a loaded element lies in the same allocation; one after the last might not. */
static bool is_worth_merging(const struct chunk *chunk)
{
    bool allows_gaps = chunk->place && chunk->place->array->is_immutable;
    return chunk->used == chunk->length ||
           (allows_gaps && chunk->members[chunk->length - 1] && 2 * chunk->used > chunk->length);
}

static void choose_in_run(struct ir_kernel *kernel, const struct run *run, struct chunk **chunks)
{
    const struct ir_array *array = run->accesses.items[0]->array;
    const struct ir_node *base = base_of(run->accesses.items[0]);
    bool is_local = array->space == SPACE_LOCAL;
    if (is_local ? !array->is_in_words
                 : array->param == PARAM_LOG || !kernel->facts.views[array->param].is_aligned)
        return;
    int size = scalar_table[array->type].size,
        narrowest = is_local ? VIEW_ALIGNMENT : NARROWEST_BYTES;
    int64_t start = is_local ? 0 : array->byte_offset / size;
    for (int length = VIEW_ALIGNMENT / size; length > 1 && length * size >= narrowest;
         length /= 2) {
        VEC_EACH (access, &run->accesses) {
            int fuel = FUEL;
            struct chunk chunk = chunk_at(
                run, chunks, ((displacement_of(*access) + start) & -length) - start, length);
            if (!is_worth_merging(&chunk))
                continue;
            if (base && known_factor(kernel, base, length, &fuel) < length)
                break;
            take_chunk(kernel->scratch, run, chunks, &chunk);
        }
    }
}

static struct ir_node *offset_of(struct rewriter *rw, const struct chunk *chunk)
{
    const struct ir_node *base = base_of(chunk->place);
    return base ? ir_binary_with(rw->b, OP_ADD, rewritten(rw, base), chunk->first)
                : ir_long(rw->b, chunk->first);
}

static int members_per_word(const struct chunk *chunk)
{
    return scalar_bits(word_for(chunk->place->type)) / scalar_bits(chunk->place->type);
}

static struct ir_node access_like(const struct chunk *chunk)
{
    return (struct ir_node){chunk->place->kind, word_for(chunk->place->type),
                            chunk->length / members_per_word(chunk), .array = chunk->place->array};
}

static void load_chunk(struct rewriter *rw, struct chunk *chunk)
{
    struct ir_builder *b = rw->b;
    struct ir_node like = access_like(chunk), *offset = offset_of(rw, chunk);
    struct ir_node *words = ir_add(b, &like, IR_OPERANDS(ir_bool(b, true), offset));
    enum scalar type = chunk->place->type;
    for (int i = 0, per_word = members_per_word(chunk); i < chunk->length; i++) {
        struct ir_node *word = ir_add(b, &(struct ir_node){IR_EXTRACT, like.type},
                                      IR_OPERANDS(words, ir_integer(b, SCALAR_I32, i / per_word)));
        word = ir_binary_with(b, OP_SHR, word, (int64_t)(i % per_word) * scalar_bits(type));
        chunk->values[i] = from_word(b, word, type);
    }
}

static void store_chunk(struct rewriter *rw, const struct chunk *chunk)
{
    struct ir_builder *b = rw->b;
    struct ir_node like = access_like(chunk), *words[LONGEST_CHUNK];
    for (int i = 0, per_word = members_per_word(chunk); i < chunk->length; i++) {
        struct ir_node *part = to_word(b, rewritten(rw, chunk->members[i]->operands[1]));
        part = ir_binary_with(b, OP_SHL, part,
                              (int64_t)(i % per_word) * scalar_bits(chunk->place->type));
        words[i / per_word] = i % per_word ? ir_binary(b, OP_OR, words[i / per_word], part) : part;
    }
    struct ir_node *value =
        ir_add(b, &(struct ir_node){IR_PACK, like.type, like.lanes}, words, like.lanes);
    struct ir_node *offset = offset_of(rw, chunk);
    ir_add(b, &like, IR_OPERANDS(ir_bool(b, true), value, offset));
}

static void move_chunk(struct rewriter *rw, struct chunk *chunk)
{
    struct ir_builder *b = rw->b;
    const struct ir_node *place = chunk->place;
    bool is_predicated = !ir_is_constant(place->operands[0], 1), loads = place->kind == IR_LOAD;
    if (is_predicated)
        ir_begin_if(b, rewritten(rw, place->operands[0]));
    if (loads)
        load_chunk(rw, chunk);
    else
        store_chunk(rw, chunk);
    if (!is_predicated)
        return;
    ir_begin_else(b, chunk->values, loads ? chunk->length : 0);
    for (int i = 0; i < chunk->length; i++)
        chunk->values[i] = ir_integer(b, place->type, 0);
    ir_end_if(b, chunk->values);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct chunk *chunk = ((struct chunk **)rw->pass)[node->id];
    if (!chunk)
        return false;
    if (node == chunk->place)
        move_chunk(rw, chunk);
    return node->kind == IR_STORE ||
           rewrite_as(rw, node, chunk->values[displacement_of(node) - chunk->first]);
}

bool merge_accesses(struct ir_kernel *kernel)
{
    struct chunk **chunks =
        NEW_ARRAY(kernel->scratch, struct chunk *, (size_t)kernel->body->node_count);
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, chunks);
    struct run_list list = find_runs(kernel, rw.is_live);
    VEC_EACH (run, &list.runs)
        if ((*run)->accesses.count > 1)
            choose_in_run(kernel, *run, chunks);
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
