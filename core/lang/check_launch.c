/* Checks @launch. Its arguments meet the child's signature, as in a call. The child's body waits
 * until the parent is finished, since the two may be one. */
#include "lang/checker.h"

const struct decl *check_launched(struct checker *c, const struct node *call)
{
    const struct symbol *symbol = call->children[0]->symbol;
    const char *name = call->token->text;
    if (!symbol && !builtin_find(name).kind)
        fail_undeclared(c, call->children[0]);
    if (!symbol || symbol->kind != SYMBOL_FUNCTION)
        FAIL(c, call, "'%s' is not a kernel, so it cannot be launched", name);
    if (!symbol->decl->is_kernel)
        FAIL(c, call, "'%s' is not a kernel; mark it '@kernel', or call it without '@launch'",
             name);
    if (symbol->decl->is_einsum)
        FAIL(c, call, "'%s' is an @einsum function, which only the host can launch", name);
    if (!symbol->decl->body)
        FAIL(c, call, "'%s' is declared, but never defined", name);
    check_argument_count(c, call, call->count - 1, symbol->decl->params.count);
    return symbol->decl;
}

static void note_launch(struct checker *c, struct child_launch *launch)
{
    VEC_EACH (known, &c->function->launches)
        if (*known == launch)
            return;
    VEC_PUSH(c->arena, &c->function->launches, launch);
}

void inherit_launches(struct checker *c, const struct function *callee)
{
    for (int i = 0; i < callee->launches.count && !is_dead(c); i++)
        note_launch(c, callee->launches.items[i]);
}

static void check_given_range(struct checker *c, const struct node *range,
                              struct child_launch *launch)
{
    for (; launch->range_rank < range->count; launch->range_rank++) {
        const struct node *axis = range->children[launch->range_rank];
        const struct node *lo = axis->kind == NODE_SLICE ? axis->children[0] : NULL;
        struct range_axis *out = &launch->range[launch->range_rank];
        out->lo = lo ? check_long(c, lo, "the range") : NULL;
        out->hi = check_long(c, axis->kind == NODE_SLICE ? axis->children[1] : axis, "the range");
    }
}

void check_launch(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct node *call = node->children[0], *range = node->children[1];
    const struct decl *child = check_launched(c, call);
    if (!range && !child->range)
        FAIL(c, call,
             "'%s' has no range of its own; give one, as in '@launch %s(...) @ndrange(n);'",
             call->token->text, call->token->text);
    struct child_launch *launch = NEW(c->arena, struct child_launch);
    launch->call = check_user_call(c, call, child);
    if (range)
        check_given_range(c, range, launch);
    stmt_add(c, out, STMT_LAUNCH, node->token->at)->launch = launch;
    if (!is_dead(c))
        note_launch(c, launch);
}

static void check_given_rank(struct checker *c, const struct child_launch *launch,
                             const struct function *child)
{
    int rank = launch->range_rank;
    int least = child->range_rank ? child->range_rank : child->least_rank;
    int greatest = child->range_rank ? child->range_rank : child->greatest_rank;
    if (rank && (rank < least || rank > greatest))
        fail_at(c->arena, launch->call->at, "'%s' needs a range of rank %s%d, but this gives %d",
                child->name, least == greatest ? "" : "at least ", least, rank);
}

static void find_child(struct checker *c, struct child_launch *launch)
{
    const struct function *callee = launch->call->callee;
    const struct decl *decl = callee->origin.decl;
    struct generic_value *generics = arena_copy(c->arena, callee->origin.generics,
                                                (size_t)decl->generics.count * sizeof *generics);
    const struct function *child = instantiate(c, decl, generics, launch->call->at)->function;
    check_given_rank(c, launch, child);
    launch->kernel = child;
}

static bool is_among(const struct function *const *kernels, int count, const struct function *one)
{
    for (int i = 0; i < count; i++)
        if (kernels[i] == one)
            return true;
    return false;
}

void check_descendants(struct checker *c, const struct function *kernel)
{
    const struct function *family[1 + MAX_CHILD_KINDS] = {kernel};
    for (int next = 0, count = 1; next < count; next++) {
        VEC_EACH (launch, &family[next]->launches) {
            if (!(*launch)->kernel)
                find_child(c, *launch);
            if (is_among(family, count, (*launch)->kernel))
                continue;
            if (count == COUNT_OF(family))
                fail_at(c->arena, (*launch)->call->at,
                        "'%s' leads to more than %d kinds of children; pass what changes as a "
                        "parameter, not as a generic",
                        kernel->name, MAX_CHILD_KINDS);
            family[count++] = (*launch)->kernel;
        }
    }
}
