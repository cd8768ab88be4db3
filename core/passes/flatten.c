/* Replaces each access's subscripts by one offset. The offset is rebuilt from the subscripts'
 * polynomials, summed from the terms that change least, so that neighbouring accesses share most of
 * it, loops do not recompute it, and consecutive lanes are seen to be consecutive. */
#include "passes/analysis.h"
#include "passes/passes.h"
#include "passes/variation.h"

/* A constant up to this may stay outside a 32-bit sum: SMALL_LIMIT leaves room for it. */
enum {
    LARGEST_DISPLACEMENT = 1 << 20,
    ORDER_OF_LANE = INT32_MAX
};

struct flattener {
    struct analysis *analysis;
    const struct variation *variation;
    /* By parameter: the member that starts first, if all that are used differ in nothing else. */
    const struct ir_array *leaders[MAX_KERNEL_PARAMS];
};

struct offset_term {
    struct term term;
    struct ir_node *stride;
    int order;
};

struct offset {
    VEC(struct offset_term) terms;
    uint64_t constant;
};

static int order_of(const struct term *term)
{
    int order = 1;
    for (int i = 0; i < term->degree; i++) {
        const struct ir_node *atom = term->atoms[i];
        if (atom->kind == IR_LANE)
            return ORDER_OF_LANE;
        if (!atom->is_uniform && (order == 1 || 2 * atom->block->depth > order))
            order = 2 * atom->block->depth;
    }
    return order;
}

static void add_term(struct arena *arena, struct offset *offset, const struct term *term,
                     struct ir_node *stride)
{
    if (term->degree == 0 && stride->kind == IR_CONSTANT) {
        offset->constant += (uint64_t)term->coefficient * stride->bits;
        return;
    }
    struct offset_term added = {*term, stride, order_of(term)};
    VEC_PUSH(arena, &offset->terms, added);
    int at = offset->terms.count - 1;
    for (; at > 0 && offset->terms.items[at - 1].order > added.order; at--)
        offset->terms.items[at] = offset->terms.items[at - 1];
    offset->terms.items[at] = added;
}

/* A group's accesses to buffers mostly stand under tests of their subscripts. A thread then has
 * those at hand, and multiplying them out would only add work. */
static bool keeps_subscripts(const struct ir_kernel *kernel, const struct ir_array *array)
{
    return kernel->target->model == TARGET_THREADS && ir_is_grouped(kernel) &&
           !kernel->tiling.threads[COLUMNS] && array->space == SPACE_GLOBAL;
}

/* So that accesses to neighbouring elements are still seen to be such. */
static struct polynomial with_constant_apart(const struct ir_node *subscript)
{
    if (!ir_is_op(subscript, OP_ADD) || subscript->operands[1]->kind != IR_CONSTANT)
        return poly_atom(subscript);
    return poly_offset(poly_atom(subscript->operands[0]), (int64_t)subscript->operands[1]->bits);
}

static bool is_users_buffer(const struct ir_array *array)
{
    return array->space == SPACE_GLOBAL && array->param != PARAM_LOG;
}

/* A struct's members are reached as one array, so that they are seen to be neighbours. */
static const struct ir_array *flat_array(const struct flattener *f, const struct ir_array *array)
{
    return is_users_buffer(array) && f->leaders[array->param] ? f->leaders[array->param] : array;
}

static void find_leaders(struct flattener *f, const struct ir_kernel *kernel)
{
    bool is_mixed[MAX_KERNEL_PARAMS] = {0};
    IR_WALK (node, &kernel->body->root) {
        if (!ir_is_access(node) || !is_users_buffer(node->array))
            continue;
        const struct ir_array *array = node->array, *leader = flat_array(f, array);
        is_mixed[array->param] |= array->type != leader->type ||
                                  array->is_immutable != leader->is_immutable ||
                                  array->is_exclusive != leader->is_exclusive;
        f->leaders[array->param] = array->byte_offset < leader->byte_offset ? array : leader;
    }
    for (int param = 0; param < MAX_KERNEL_PARAMS; param++)
        f->leaders[param] = is_mixed[param] ? NULL : f->leaders[param];
}

static struct offset gather_terms(struct rewriter *rw, const struct ir_node *access)
{
    const struct flattener *f = rw->pass;
    int64_t bytes_past = access->array->byte_offset - flat_array(f, access->array)->byte_offset;
    struct offset offset = {.constant =
                                (uint64_t)(bytes_past / scalar_table[access->array->type].size)};
    for (int axis = 0; axis < access->array->rank; axis++) {
        const struct ir_node *old = access->operands[ir_first_subscript(access) + axis];
        struct polynomial subscript =
            old->kind != IR_CONSTANT && keeps_subscripts(rw->b->kernel, access->array)
                ? with_constant_apart(old)
                : wrapped_value(f->analysis, old);
        struct ir_node *stride = ir_argument(rw->b, access->array->stride_steps[axis]);
        for (int i = 0; i < subscript.count; i++)
            add_term(rw->b->arena, &offset, &subscript.terms[i], stride);
    }
    return offset;
}

static bool is_unit_lane(const struct offset_term *t)
{
    return t->order == ORDER_OF_LANE && t->term.degree == 1 && t->term.coefficient == 1 &&
           ir_is_constant(t->stride, 1);
}

/* A gather's offsets should fill one register. A thread's should be cheap, unless a loop steps
 * through them: a downstream compiler that works on loops does that best with a 64-bit address,
 * though not under the tests that a group's accesses have. */
static bool wants_32_bits(const struct rewriter *rw, const struct offset *offset)
{
    const struct flattener *f = rw->pass;
    bool is_scattered = false, has_counter = false;
    VEC_EACH (t, &offset->terms) {
        for (int i = 0; i < t->term.degree; i++) {
            const struct ir_node *atom = t->term.atoms[i];
            is_scattered |= varies(f->variation, atom) && !is_unit_lane(t);
            has_counter |= atom->kind == IR_PARAM && atom->index == COUNTER_SLOT;
        }
    }
    return rw->b->kernel->target->model == TARGET_THREADS
               ? !has_counter || rw->b->kernel->target->trips_at_once > 1 ||
                     ir_is_grouped(rw->b->kernel)
               : is_scattered;
}

static struct ir_node *build_term(struct rewriter *rw, const struct offset_term *t,
                                  enum scalar type)
{
    struct ir_builder *b = rw->b;
    struct ir_node *product = ir_binary_with(b, OP_MUL, t->stride, (int64_t)t->term.coefficient);
    product = ir_convert(b, product, type);
    for (int i = t->term.degree; i-- > 0;)
        product =
            ir_binary(b, OP_MUL, ir_convert(b, rewritten(rw, t->term.atoms[i]), type), product);
    return product;
}

static struct ir_node *build_offset(struct rewriter *rw, const struct ir_node *access)
{
    struct ir_builder *b = rw->b;
    struct offset offset = gather_terms(rw, access);
    bool fits = b->kernel->facts.is_small || access->array->space != SPACE_GLOBAL;
    enum scalar type = fits && wants_32_bits(rw, &offset) ? SCALAR_I32 : SCALAR_I64;
    struct ir_node *sum = ir_integer(b, type, 0);
    VEC_EACH (t, &offset.terms)
        sum = ir_binary(b, OP_ADD, sum, build_term(rw, t, type));
    int64_t constant = (int64_t)offset.constant;
    /* Added last, in 64 bits, it becomes part of the instruction. Local addresses have only 32. */
    if (b->kernel->target->model == TARGET_THREADS && access->array->space != SPACE_LOCAL &&
        constant >= -LARGEST_DISPLACEMENT && constant <= LARGEST_DISPLACEMENT)
        sum = ir_convert(b, sum, SCALAR_I64);
    return ir_binary_with(b, OP_ADD, sum, constant);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (!ir_is_access(node))
        return false;
    struct ir_node *operands[4];
    int count = ir_first_subscript(node);
    for (int i = 0; i < count; i++)
        operands[i] = rewritten(rw, node->operands[i]);
    operands[count++] = build_offset(rw, node);
    struct ir_node like = *node;
    like.array = flat_array(rw->pass, node->array);
    return rewrite_as(rw, node, ir_add(rw->b, &like, operands, count));
}

bool flatten_accesses(struct ir_kernel *kernel)
{
    struct flattener f = {analyse(kernel), find_variation(kernel)};
    find_leaders(&f, kernel);
    rewrite_kernel(kernel, visit, &f);
    return true;
}
