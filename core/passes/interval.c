/* The numbers between which each integer lies, wherever it is used. */
#include "passes/analysis.h"

/* Stands for no bound. Sums of a few of these do not overflow. */
static const wide_int unbounded = (wide_int)1 << 120;

static wide_int least(wide_int a, wide_int b)
{
    return a < b ? a : b;
}

static wide_int greatest(wide_int a, wide_int b)
{
    return a > b ? a : b;
}

static struct interval everything(void)
{
    return (struct interval){-unbounded, unbounded};
}

static struct interval join(struct interval a, struct interval b)
{
    return (struct interval){least(a.lo, b.lo), greatest(a.hi, b.hi)};
}

static struct interval meet(struct interval a, struct interval b)
{
    return (struct interval){greatest(a.lo, b.lo), least(a.hi, b.hi)};
}

static wide_int saturating_product(wide_int a, wide_int b)
{
    wide_int product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? unbounded : -unbounded;
    return greatest(-unbounded, least(product, unbounded));
}

static struct interval scaled(struct interval a, wide_int by)
{
    wide_int x = saturating_product(a.lo, by), y = saturating_product(a.hi, by);
    return (struct interval){least(x, y), greatest(x, y)};
}

static struct interval multiply(struct interval a, struct interval b)
{
    return join(scaled(a, b.lo), scaled(a, b.hi));
}

struct interval type_interval(enum scalar type)
{
    return (struct interval){wide_value(constant_min(type)), wide_value(constant_max(type))};
}

static struct interval of_argument(const struct ir_kernel *kernel, const struct ir_node *value)
{
    const struct step *step = &kernel->formula.steps.items[value->index];
    if (step->kind != STEP_FRAME || !kernel->is_extent_word[step->bits / sizeof(int64_t)])
        return everything();
    return (struct interval){0, kernel->facts.is_small ? SMALL_LIMIT - 1 : INT64_MAX};
}

static struct interval of_coordinate(struct analysis *a, const struct ir_node *value)
{
    struct interval lo = interval_of(a, value->operands[0]);
    struct interval span = {lo.lo, lo.hi + interval_of(a, value->operands[1]).hi - 1};
    bool counts_groups = ir_is_grouped(a->kernel) && value->index < LOCAL_AXIS;
    int items = counts_groups ? a->kernel->function->group_size[value->index] : 1;
    struct interval small = {-SMALL_LIMIT, SMALL_LIMIT / items};
    return meet(span, a->kernel->facts.is_small ? small : type_interval(SCALAR_I64));
}

static struct interval of_division(enum op op, struct interval x, struct interval y)
{
    if (y.lo < 0)
        return everything();
    if (y.lo == 0) /* x / 0 is 0 and x % 0 is x */
        return join(x, (struct interval){0, op == OP_MOD ? y.hi : 0});
    if (op == OP_DIV)
        return (struct interval){least(x.lo / y.lo, x.lo / y.hi),
                                 greatest(x.hi / y.lo, x.hi / y.hi)};
    return (struct interval){op == OP_MOD || x.lo >= 0 ? 0 : 1 - y.hi, y.hi - 1};
}

static struct interval of_bits(enum op op, struct interval x, struct interval y, int width)
{
    if (op == OP_AND && (x.lo >= 0 || y.lo >= 0))
        return (struct interval){0,
                                 least(x.lo >= 0 ? x.hi : unbounded, y.lo >= 0 ? y.hi : unbounded)};
    if (op == OP_SHR && y.lo >= 0 && y.hi < width)
        return (struct interval){least(x.lo >> y.lo, x.lo >> y.hi),
                                 greatest(x.hi >> y.lo, x.hi >> y.hi)};
    if (op == OP_SHL && y.lo >= 0 && y.hi < width)
        return multiply(x, (struct interval){(wide_int)1 << y.lo, (wide_int)1 << y.hi});
    if ((op != OP_OR && op != OP_XOR) || x.lo < 0 || y.lo < 0)
        return everything();
    wide_int mask = 0;
    while (mask < greatest(x.hi, y.hi))
        mask = 2 * mask + 1;
    return (struct interval){0, mask};
}

static struct interval of_op(struct analysis *a, const struct ir_node *value)
{
    struct ir_node *const *operands = value->operands + (value->op == OP_SELECT);
    if (!scalar_in(operands[0]->type, SCALARS_INTEGER))
        return everything();
    struct interval x = interval_of(a, operands[0]);
    struct interval y = interval_of(a, operands[value->operand_count > 1]);
    // clang-format off
    switch (value->op) {
    case OP_ADD: return (struct interval){x.lo + y.lo, x.hi + y.hi};
    case OP_SUB: return (struct interval){x.lo - y.hi, x.hi - y.lo};
    case OP_MUL: return multiply(x, y);
    case OP_NEG: return scaled(x, -1);
    case OP_ABS: return (struct interval){0, greatest(-x.lo, x.hi)};
    case OP_MIN: return (struct interval){least(x.lo, y.lo), least(x.hi, y.hi)};
    case OP_MAX: return (struct interval){greatest(x.lo, y.lo), greatest(x.hi, y.hi)};
    case OP_SELECT: return join(x, y);
    case OP_CONVERT: return x;
    case OP_DIV: case OP_REM: case OP_MOD: return of_division(value->op, x, y);
    case OP_POPCOUNT: case OP_CLZ: case OP_CTZ:
        return (struct interval){0, scalar_bits(operands[0]->type)};
    default: return of_bits(value->op, x, y, scalar_bits(value->type));
    }
    // clang-format on
}

/* A value that a loop only ever divides, as the stride of a tree. */
static struct interval of_carried(struct analysis *a, const struct ir_node *value)
{
    const struct ir_node *next = ir_loop_body(value->owner)->yields[value->index];
    bool shrinks = (ir_is_op(next, OP_SHR) || ir_is_op(next, OP_DIV)) &&
                   next->operands[0] == value && next->operands[1]->kind == IR_CONSTANT &&
                   (int64_t)next->operands[1]->bits > 0;
    if (!shrinks)
        return everything();
    return join(interval_of(a, value->owner->operands[value->index]), (struct interval){0, 0});
}

/* Before any wrapping. */
static struct interval find_interval(struct analysis *a, const struct ir_node *value)
{
    if (value->kind == IR_PARAM && value->index == COUNTER_SLOT) {
        struct ir_node **range = ir_loop_range(value->owner);
        wide_int lo = interval_of(a, range[0]).lo;
        return (struct interval){lo, greatest(lo, interval_of(a, range[1]).hi - 1)};
    }
    if (value->kind == IR_RESULT && value->owner->kind == IR_IF) {
        const struct ir_block *regions = value->owner->control->regions;
        return join(interval_of(a, regions[0].yields[value->index]),
                    interval_of(a, regions[1].yields[value->index]));
    }
    switch (value->kind) {
    case IR_CONSTANT:
        return (struct interval){wide_value(ir_constant_of(value)),
                                 wide_value(ir_constant_of(value))};
    case IR_ARGUMENT:
        return of_argument(a->kernel, value);
    case IR_PARAM:
        return of_carried(a, value);
    case IR_LANE:
        return (struct interval){0, value->index - 1};
    case IR_COPY:
        return (struct interval){0, a->kernel->tiling.copies[value->index] - 1};
    case IR_COORDINATE:
        return of_coordinate(a, value);
    case IR_OP:
        return of_op(a, value);
    default:
        return everything();
    }
}

struct interval interval_of(struct analysis *a, const struct ir_node *value)
{
    struct node_facts *facts = &a->nodes[value->id];
    if (!facts->has_interval) {
        struct interval found = find_interval(a, value), all = type_interval(value->type);
        bool fits = found.lo >= all.lo && found.hi <= all.hi && found.lo <= found.hi;
        facts->interval = fits ? found : all;
        facts->has_interval = true;
    }
    return facts->interval;
}

struct interval poly_interval(struct analysis *a, const struct polynomial *p)
{
    struct interval sum = {0, 0};
    for (const struct term *term = p->terms; term < p->terms + p->count; term++) {
        struct interval product = {term->coefficient, term->coefficient};
        for (int i = 0; i < term->degree; i++)
            product = multiply(product, interval_of(a, term->atoms[i]));
        /* A saturated end is no bound, whatever the other terms add. */
        sum.lo =
            sum.lo <= -unbounded || product.lo <= -unbounded ? -unbounded : sum.lo + product.lo;
        sum.hi = sum.hi >= unbounded || product.hi >= unbounded ? unbounded : sum.hi + product.hi;
    }
    return p->is_too_large ? everything() : sum;
}
