/* The `if`s and loops that hold barriers, which run once for the group. Their slots become memory:
 * a variable where all items agree, else an array with an element for each item. */
#include "passes/split.h"

/* Values that go to the homes of slots, all at once. */
struct move {
    const struct ir_array *to;
    const struct ir_node *from;
};

struct moves {
    struct splitter *s;
    VEC(struct move) list;
};

static void build_moves(void *context, bool is_interior)
{
    (void)is_interior;
    const struct moves *moves = context;
    struct splitter *s = moves->s;
    s->stamp++;
    VEC_EACH (move, &moves->list)
        value_for_item(s, move->from);
    VEC_EACH (move, &moves->list)
        store_kept(s, move->to, value_for_item(s, move->from));
}

/* `users` are the slots' parameters or results. */
static void fill_slots(struct splitter *s, const struct ir_node *owner,
                       struct ir_node *const *users, struct ir_node *const *values)
{
    struct moves moves = {s};
    for (int slot = 0; slot < owner->control->slot_count; slot++) {
        const struct ir_array *home = s->homes[users[slot]->id];
        const struct ir_node *value = values[slot];
        if (!s->rw.is_live[users[slot]->id] || s->homes[value->id] == home)
            continue;
        if (home->rank == 0)
            ir_set(s->b, home, value_for_group(s, value));
        else
            VEC_PUSH(s->b->arena, &moves.list, (struct move){home, value});
    }
    if (moves.list.count)
        build_item_loops(&s->loops,
                         (struct item_work){.build_item = build_moves, .context = &moves});
}

static void make_homes(struct splitter *s, const struct ir_node *owner)
{
    const struct ir_control *control = owner->control;
    for (int slot = 0; slot < control->slot_count; slot++) {
        const struct ir_node *result = control->results[slot];
        const struct ir_node *named = owner->kind == IR_LOOP ? control->params[slot] : result;
        s->homes[named->id] = s->homes[result->id] =
            phase_facts(s, result)->is_uniform ? ir_variable(s->b, named->name, result->type)
                                               : new_home(s, named);
    }
}

/* The others are loaded by the phases that use them. */
static void load_shared(struct splitter *s, struct ir_node *const *values, int count)
{
    for (int slot = 0; slot < count; slot++)
        if (s->rw.is_live[values[slot]->id] && phase_facts(s, values[slot])->role == ROLE_SHARED)
            rewrite_as(&s->rw, values[slot], load_kept(s, values[slot]));
}

/* A value that a phase of the region makes for a slot goes straight to the slot's home, unless what
 * is there is still needed. So an accumulator is updated in place. */
static void share_homes(struct splitter *s, const struct ir_block *region,
                        struct ir_node *const *users)
{
    for (int slot = 0; slot < region->owner->control->slot_count; slot++) {
        const struct ir_node *value = region->yields[slot], *user = users[slot];
        const struct ir_node *maker = value->kind == IR_RESULT ? value->owner : value;
        bool is_made_here = value->block == region && value->kind != IR_PARAM &&
                            phase_facts(s, maker)->role == ROLE_OWN;
        bool is_free = user->kind == IR_RESULT ||
                       phase_facts(s, user)->last_use <= phase_facts(s, value)->phase;
        if (s->rw.is_live[user->id] && is_made_here && is_free && !s->homes[value->id] &&
            s->homes[user->id]->rank > 0)
            s->homes[value->id] = s->homes[user->id];
    }
}

static void split_region(struct splitter *s, const struct ir_block *region,
                         struct ir_node *const *users)
{
    share_homes(s, region, users);
    split_block(s, region);
    fill_slots(s, region->owner, users, region->yields);
}

static void split_if(struct splitter *s, const struct ir_node *node)
{
    const struct ir_control *control = node->control;
    ir_begin_if(s->b, value_for_group(s, node->operands[0]));
    s->b->block->owner->control->is_rare = control->is_rare;
    split_region(s, &control->regions[0], control->results);
    ir_begin_else(s->b, NULL, 0);
    split_region(s, &control->regions[1], control->results);
    ir_end_if(s->b, NULL);
}

static void split_loop(struct splitter *s, const struct ir_node *loop)
{
    const struct ir_control *control = loop->control;
    struct ir_node *range[3];
    for (int i = 0; i < 3 && control->counter; i++)
        range[i] = value_for_group(s, ir_loop_range(loop)[i]);
    fill_slots(s, loop, control->params, loop->operands);
    const struct ir_control *copy = ir_begin_loop(s->b, NULL, 0, control->counter ? range : NULL);
    if (control->counter)
        rewrite_as(&s->rw, control->counter, copy->counter);
    load_shared(s, control->params, control->slot_count);
    split_region(s, ir_loop_body(loop), control->params);
    ir_end_loop(s->b, NULL);
}

static void split_exit(struct splitter *s, const struct ir_node *exit)
{
    const struct ir_node *loop = exit->block->owner;
    struct ir_node *leaves = value_for_group(s, exit->operands[0]);
    ir_begin_if(s->b, leaves);
    fill_slots(s, loop, loop->control->results, exit->operands + 1);
    ir_end_then(s->b);
    ir_exit(s->b, leaves, NULL);
}

void split_boundary(struct splitter *s, const struct ir_node *node)
{
    if (node->kind == IR_EXIT)
        split_exit(s, node);
    if (!ir_region_count(node))
        return;
    make_homes(s, node);
    if (node->kind == IR_IF)
        split_if(s, node);
    else
        split_loop(s, node);
    load_shared(s, node->control->results, node->control->slot_count);
}
