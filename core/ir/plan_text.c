/* The text is a row of items, each followed by a space: numbers, and strings that start with their
 * length and a colon. One walk over a plan serves to write it and to read it. */
#include "ir/plan_text.h"

#include "ir/plan_recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct walk {
    struct arena *arena;
    const char *next; /* NULL when writing */
    struct text out;
};

static int64_t number(struct walk *w, int64_t value)
{
    if (!w->next) {
        text_format(&w->out, "%" PRId64 " ", value);
        return value;
    }
    char *end;
    value = strtoll(w->next, &end, 10);
    if (end == w->next || !*end)
        arena_fail(w->arena, WEFT_ERROR_ARGUMENT,
                   "the prebuilt code has been damaged; run `weft header` again");
    w->next = end + 1;
    return value;
}

static const char *string(struct walk *w, const char *chars, size_t length)
{
    if (!w->next) {
        text_format(&w->out, "%zu:%.*s ", length, (int)length, chars);
        return chars;
    }
    length = (size_t)number(w, 0);
    chars = arena_string(w->arena, w->next, length = strnlen(w->next, length));
    w->next += length;
    return chars;
}

/* Each of these assigns only when reading. */
#define WALK(w, place, value)               \
    do {                                    \
        __typeof__(place) walked = (value); \
        if ((w)->next)                      \
            (place) = walked;               \
    } while (0)
#define NUMBER(w, place) WALK(w, place, (__typeof__(place))number(w, (int64_t)(place)))
#define STRING(w, place) WALK(w, place, string(w, place, (place) ? strlen(place) : 0))
#define LIST(w, items, count)                                                    \
    do {                                                                         \
        NUMBER(w, count);                                                        \
        if ((w)->next)                                                           \
            (items) = arena_alloc((w)->arena, (size_t)(count), sizeof *(items)); \
    } while (0)

static enum op operation(struct walk *w, enum op op)
{
    const char *name = op_table[op].name;
    STRING(w, name);
    for (op = 0; op < OP_COUNT; op++)
        if (!strcmp(op_table[op].name, name))
            return op;
    arena_fail(w->arena, WEFT_ERROR_ARGUMENT,
               "the prebuilt code needs the operation '%s', and so a later Weft", name);
}

static void walk_step(struct walk *w, struct step *step)
{
    NUMBER(w, step->kind);
    NUMBER(w, step->type);
    if (step->kind != STEP_OP) {
        NUMBER(w, step->bits);
        return;
    }
    WALK(w, step->op, operation(w, step->op));
    for (int i = 0; i < MAX_OP_OPERANDS; i++)
        NUMBER(w, step->operands[i]);
}

static void walk_term(struct walk *w, struct guard_term *term)
{
    int64_t high = number(w, (int64_t)(term->coefficient >> 64));
    uint64_t low = (uint64_t)number(w, (int64_t)term->coefficient);
    WALK(w, term->coefficient, high * ((wide_int)1 << 64) + low);
    NUMBER(w, term->degree);
    for (int i = 0; i < term->degree; i++)
        NUMBER(w, term->steps[i]);
}

static void walk_formula(struct walk *w, struct formula *formula)
{
    LIST(w, formula->steps.items, formula->steps.count);
    VEC_EACH (step, &formula->steps)
        walk_step(w, step);
    LIST(w, formula->guards.items, formula->guards.count);
    VEC_EACH (guard, &formula->guards) {
        NUMBER(w, guard->holds);
        LIST(w, guard->terms, guard->term_count);
        for (int i = 0; i < guard->term_count; i++)
            walk_term(w, &guard->terms[i]);
    }
}

static void walk_recipe(struct walk *w, struct plan_recipe *recipe)
{
    walk_formula(w, &recipe->formula);
    LIST(w, recipe->copies.items, recipe->copies.count);
    VEC_EACH (copy, &recipe->copies) {
        NUMBER(w, copy->step);
        NUMBER(w, copy->frame_byte);
        NUMBER(w, copy->offset);
        NUMBER(w, copy->size);
    }
    NUMBER(w, recipe->guarded_steps);
    for (int axis = 0; axis < 3; axis++)
        NUMBER(w, recipe->group_steps[axis]);
    NUMBER(w, recipe->work_step);
}

/* Of the source, only the line that a message shows is kept. */
static void walk_location(struct walk *w, struct location *at)
{
    if (!number(w, at->source != NULL))
        return;
    struct source source = at->source ? *at->source : (struct source){"", ""};
    uint32_t start = at->offset;
    while (start && source.text[start - 1] != '\n')
        start--;
    STRING(w, source.name);
    source.text = string(w, source.text + start, strcspn(source.text + start, "\n"));
    NUMBER(w, at->line);
    WALK(w, at->offset, (uint32_t)number(w, at->offset - start));
    WALK(w, at->source, arena_copy(w->arena, &source, sizeof source));
}

static void walk_site(struct walk *w, struct site *site)
{
    NUMBER(w, site->kind);
    walk_location(w, &site->at);
    STRING(w, site->text);
    NUMBER(w, site->axis);
    NUMBER(w, site->rank);
    LIST(w, site->value_types, site->value_count);
    enum scalar *types = (enum scalar *)site->value_types;
    for (int i = 0; site->kind == SITE_PRINT && i < site->value_count; i++)
        NUMBER(w, types[i]);
}

static void walk_facts(struct walk *w, struct facts *facts)
{
    NUMBER(w, facts->range_rank);
    NUMBER(w, facts->range_is_declared);
    NUMBER(w, facts->is_small);
    NUMBER(w, facts->is_disjoint);
    for (int i = 0; i < MAX_KERNEL_PARAMS; i++)
        NUMBER(w, facts->views[i].is_dense);
}

/* What only threads need is left out. */
static void walk_plan(struct walk *w, struct stored_plan *stored)
{
    struct plan *plan = &stored->plan;
    walk_facts(w, &stored->facts);
    STRING(w, plan->name);
    NUMBER(w, plan->buffer_count);
    for (int i = 0; i < plan->buffer_count; i++)
        NUMBER(w, plan->buffer_params[i]);
    NUMBER(w, plan->uses_log);
    NUMBER(w, plan->prints);
    NUMBER(w, plan->argument_bytes);
    NUMBER(w, plan->local_block_bytes);
    LIST(w, plan->sites, plan->site_count);
    for (int i = 0; i < plan->site_count; i++)
        walk_site(w, (struct site *)&plan->sites[i]);
    WALK(w, plan->recipe, NEW(w->arena, struct plan_recipe));
    walk_recipe(w, (struct plan_recipe *)plan->recipe);
}

const char *plan_to_text(struct arena *arena, const struct stored_plan *stored)
{
    struct walk w = {arena, .out = {arena}};
    walk_plan(&w, (struct stored_plan *)stored);
    return text_string(&w.out);
}

struct stored_plan *plan_from_text(struct arena *arena, const char *text)
{
    struct stored_plan *stored = NEW(arena, struct stored_plan);
    walk_plan(&(struct walk){arena, text}, stored);
    return stored;
}
