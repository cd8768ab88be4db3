/* The memory behind tiles. A thread's fragment is a private array, which later becomes values. On
 * a CPU all items' fragments are one local array, in which their elements make up vectors. */
#include "passes/tiles/expansion.h"

#include <string.h>

enum {
    LONG_ROW = 8
};

static enum scalar kept_type(enum scalar type)
{
    return scalar_table[type].size >= 4 ? type : word_for(type);
}

static struct ir_array describe(const struct expansion *x, const struct ir_node *like,
                                int64_t *shape)
{
    for (enum side side = ROWS; side < SIDES; side++)
        shape[side] = own_count(x, side, like->tile->shape[side]);
    /* Rows a large power of two apart would share a cache's sets. */
    shape[COLUMNS] += !is_on_threads(x) && shape[ROWS] > 1 && shape[COLUMNS] >= LONG_ROW;
    shape[SIDES] = x->items;
    return (struct ir_array){.space = is_on_threads(x) ? SPACE_PRIVATE : SPACE_LOCAL,
                             .type = kept_type(like->type),
                             .rank = SIDES + !is_on_threads(x)};
}

const struct ir_array *new_fragment(struct expansion *x, const struct ir_node *like)
{
    int64_t shape[SIDES + 1];
    struct ir_array wanted = describe(x, like, shape);
    const struct ir_array *array =
        ir_add_dense_array(x->b->kernel, like->name ? like->name : "tile", wanted.space,
                           wanted.type, wanted.rank, shape);
    if (is_on_threads(x))
        ir_declare(x->b, array, x->b->block);
    return array;
}

const struct ir_array *give_fragment(struct expansion *x, const struct ir_node *step)
{
    struct tile_facts *facts = facts_of_tile(x, step);
    int64_t shape[SIDES + 1];
    enum scalar type = describe(x, step, shape).type;
    VEC_EACH (spare, &x->spares) {
        if (spare->last_read < facts->position && spare->array->type == type &&
            !memcmp(spare->array->shape, shape, sizeof shape)) {
            spare->last_read = facts->last_read;
            return spare->array;
        }
    }
    const struct ir_array *array = new_fragment(x, step);
    if (!is_on_threads(x))
        VEC_PUSH(x->b->arena, &x->spares, (struct spare_fragment){array, facts->last_read});
    return array;
}

struct ir_node *fragment_load(struct expansion *x, const struct ir_array *fragment,
                              struct ir_node *const *own, enum scalar type)
{
    struct ir_node *at[] = {own[ROWS], own[COLUMNS], x->item};
    struct ir_node *kept = access_own(x->b, fragment, NULL, at);
    return fragment->type == type ? kept : from_word(x->b, kept, type);
}

void fragment_store(struct expansion *x, const struct ir_array *fragment,
                    struct ir_node *const *own, struct ir_node *value)
{
    struct ir_node *at[] = {own[ROWS], own[COLUMNS], x->item};
    access_own(x->b, fragment, fragment->type == value->type ? value : to_word(x->b, value), at);
}

void grow_local(struct expansion *x, struct ir_array **array, const char *name, enum scalar word,
                int64_t count)
{
    int per_access = VIEW_ALIGNMENT / scalar_table[word].size;
    count = (count + per_access - 1) / per_access * per_access;
    if (!*array)
        *array = ir_add_dense_array(x->b->kernel, name, SPACE_LOCAL, word, 1, &count);
    if ((*array)->count < count) {
        (*array)->count = count;
        (*array)->shape = arena_copy(x->b->kernel->arena, &count, sizeof count);
    }
    (*array)->is_in_words = is_on_threads(x);
}

const struct ir_array *scratch_for(struct expansion *x, enum scalar type, int64_t count)
{
    struct ir_array **array = &x->scratch[word_for(type) == SCALAR_U64];
    grow_local(x, array, "tile_scratch", word_for(type), count);
    return *array;
}

struct ir_node *word_load(struct expansion *x, const struct ir_array *array, struct ir_node *at,
                          enum scalar type)
{
    return from_word(x->b, access_own(x->b, array, NULL, &at), type);
}

void word_store(struct expansion *x, const struct ir_array *array, struct ir_node *predicate,
                struct ir_node *at, struct ir_node *value)
{
    struct ir_node *word = to_word(x->b, value);
    ir_add(x->b, &(struct ir_node){IR_STORE, array->type, .array = array},
           IR_OPERANDS(predicate, word, at));
}
