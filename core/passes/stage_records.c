/* Stages buffers in which each item has a *record* of its own, such as a small matrix or a struct.
 * Neighbouring threads would reach memory a record apart. Instead the group copies all its records
 * to local memory, with its threads side by side, works there, and copies back those it changes. */
#include "passes/panel.h"
#include "passes/tilings.h"

enum {
    LONGEST_RECORD = 128 /* an item with more has no registers left for copying it */
};

/* What the body does with one parameter. */
struct record {
    const struct ir_node *first_access;
    int length; /* in scalars; 0 once it is known to be no record */
    int accesses;
    const struct ir_node *last_access;
    struct record *heir, *donor; /* an output that takes over an input's local memory; that input */
    bool is_reached, is_read, is_written; /* the first: by every item, so its record exists */
    bool is_overwritten[LONGEST_RECORD];  /* by every item */
    const struct ir_array *whole, *local; /* as unsigned scalars; NULL if it is not staged */
};

struct stager {
    struct rewriter rw;
    struct survey survey;
    struct record records[MAX_KERNEL_PARAMS];
    struct span span;
    struct ir_node *start; /* of the group's items, from the range's */
    struct placement placement;
};

/* -1 unless it is a constant. */
static int64_t stride_of(const struct ir_kernel *kernel, const struct ir_array *array, int axis)
{
    const struct step *stride = &kernel->formula.steps.items[array->stride_steps[axis]];
    return stride->kind == STEP_CONSTANT ? (int64_t)stride->bits : -1;
}

/* The scalar of its record that an access reaches; -1 unless that is a constant. */
static int64_t constant_member(const struct ir_kernel *kernel, const struct ir_node *access)
{
    uint64_t member =
        (uint64_t)access->array->byte_offset / (uint64_t)scalar_table[access->type].size;
    for (int axis = 1; axis < access->array->rank; axis++) {
        const struct ir_node *subscript = access->operands[ir_first_subscript(access) + axis];
        if (subscript->kind != IR_CONSTANT)
            return -1;
        member += subscript->bits * (uint64_t)stride_of(kernel, access->array, axis);
    }
    return member < LONGEST_RECORD ? (int64_t)member : -1;
}

/* Also as an `int`. */
static bool is_coordinate(const struct survey *s, const struct ir_node *value)
{
    if (!s->coordinates[COLUMNS])
        return false;
    struct polynomial gap = poly_subtract(wrapped_value(s->analysis, value),
                                          wrapped_value(s->analysis, s->coordinates[COLUMNS]));
    return !gap.is_too_large && gap.count == 0;
}

/* In a view of rank 0, the first subscript is a member's, whose records need not start the buffer.
 */
static int record_length(const struct survey *s, const struct ir_node *access)
{
    const struct ir_array *array = access->array;
    if (access->kind == IR_ATOMIC || s->kernel->function->params[array->param]->type->rank == 0 ||
        !(array->is_exclusive || array->is_immutable) ||
        !s->kernel->facts.views[array->param].is_dense ||
        !is_coordinate(s, access->operands[ir_first_subscript(access)]))
        return 0;
    int64_t length = stride_of(s->kernel, array, 0);
    return length > 1 && length <= LONGEST_RECORD ? (int)length : 0;
}

static bool is_always_reached(const struct ir_node *node)
{
    for (const struct ir_node *loop = node->block->owner; loop; loop = loop->block->owner)
        if (loop->kind != IR_LOOP || !loop->control->counter || ir_loop_body(loop)->has_exit ||
            ir_trip_count(ir_loop_range(loop)) <= 0)
            return false;
    return true;
}

static void note_access(struct stager *s, const struct ir_node *access)
{
    struct record *r = &s->records[access->array->param];
    int length = record_length(&s->survey, access);
    if (!r->first_access)
        *r = (struct record){access, length};
    if (length != r->length || scalar_bits(access->type) != scalar_bits(r->first_access->type))
        r->length = 0;
    bool is_certain = is_always_reached(access) && ir_is_constant(access->operands[0], 1);
    int64_t member = constant_member(s->survey.kernel, access);
    r->accesses += member < 0 ? r->length : 1;
    r->last_access = access;
    r->is_reached |= is_certain;
    r->is_read |= access->kind == IR_LOAD;
    r->is_written |= access->kind == IR_STORE;
    if (access->kind == IR_STORE && is_certain && member >= 0)
        r->is_overwritten[member] = true;
}

static bool is_worth_staging(const struct record *r)
{
    return r->length && r->is_reached && 2 * r->accesses > r->length;
}

/* An odd distance between records spreads a subgroup's accesses over the memory's banks. */
static int padded_length(const struct record *r)
{
    return r->length | 1;
}

static void allocate(struct ir_kernel *kernel, struct record *r)
{
    struct ir_array whole = *r->first_access->array;
    int one = long_step(kernel, 1);
    whole.type = scalar_integer(scalar_table[whole.type].size, false);
    whole.rank = 1;
    whole.stride_steps = arena_copy(kernel->arena, &one, sizeof one);
    whole.byte_offset = 0;
    r->whole = ir_add_array(kernel, whole);
    int64_t count = (int64_t)ir_group_items(kernel) * padded_length(r);
    const struct record *partner = r->heir ? r->heir : r->donor;
    r->local = partner && partner->local
                   ? partner->local
                   : ir_add_dense_array(kernel, whole.name, SPACE_LOCAL, whole.type, 1, &count);
    remark(kernel, r->first_access->at,
           "each item has %d scalars of %s to itself, so a group's are staged in local memory",
           r->length, buffer_name(kernel, &whole));
}

static struct ir_node *move_scalar(struct ir_builder *b, const struct ir_array *array,
                                   struct ir_node *predicate, struct ir_node *value,
                                   struct ir_node *at)
{
    struct ir_node like = {value ? IR_STORE : IR_LOAD, array->type, .array = array};
    return value ? ir_add(b, &like, IR_OPERANDS(predicate, value, at))
                 : ir_add(b, &like, IR_OPERANDS(predicate, at));
}

/* One of the scalars that a thread copies. */
struct slot {
    struct ir_node *exists, *in_buffer, *in_local;
};

/* The padding that comes before the scalar `thread + ahead`. Whole records are taken out of the
 * division, so that passes which start at the same member share one. */
static struct ir_node *padding_before(struct ir_builder *b, const struct record *r, int64_t ahead)
{
    if (padded_length(r) == r->length)
        return ir_long(b, 0);
    struct ir_node *rest = ir_binary_with(b, OP_ADD, thread_number(b), ahead % r->length);
    return ir_binary_with(b, OP_ADD, ir_binary_with(b, OP_DIV, rest, r->length), ahead / r->length);
}

/* Past the range's end, loads repeat the last scalar, since some compilers wait for each load that
 * has a predicate. */
static struct slot find_slot(struct stager *s, const struct record *r, int pass, bool is_inward)
{
    struct ir_builder *b = s->rw.b;
    int threads = ir_group_items(b->kernel);
    int64_t ahead = (int64_t)pass * threads;
    struct ir_node *at = ir_binary_with(b, OP_ADD, thread_number(b), ahead);
    struct ir_node *items =
        ir_binary_with(b, OP_MIN, ir_binary(b, OP_SUB, s->span.length, s->start), threads);
    struct ir_node *last =
        ir_binary_with(b, OP_SUB, ir_binary_with(b, OP_MUL, items, r->length), 1);
    struct slot slot = {is_inward ? ir_bool(b, true) : ir_binary(b, OP_LE, at, last)};
    struct ir_node *first =
        ir_binary_with(b, OP_MUL, ir_binary(b, OP_ADD, s->start, s->span.lo), r->length);
    slot.in_buffer = ir_binary(b, OP_ADD, first, is_inward ? ir_binary(b, OP_MIN, at, last) : at);
    slot.in_local = ir_binary(b, OP_ADD, at, padding_before(b, r, ahead));
    return slot;
}

static bool needs_old_values(const struct record *r)
{
    bool needs = r->is_read;
    for (int i = 0; i < r->length; i++)
        needs |= !r->is_overwritten[i];
    return needs;
}

/* All loads come first, so that they are in flight together. */
static void copy_records(struct stager *s, bool is_inward)
{
    struct ir_builder *b = s->rw.b;
    VEC(struct ir_node *) values = {0};
    for (int stores = 0, next = 0; stores < 2; stores++) {
        for (const struct record *r = s->records; r < s->records + MAX_KERNEL_PARAMS; r++) {
            bool moves = r->local && (is_inward ? needs_old_values(r) : r->is_written);
            for (int pass = 0; moves && pass < r->length; pass++) {
                b->at = r->first_access->at;
                struct slot slot = find_slot(s, r, pass, is_inward);
                struct ir_node *value = stores ? values.items[next++] : NULL;
                value = is_inward == stores
                            ? move_scalar(b, r->local, ir_bool(b, true), value, slot.in_local)
                            : move_scalar(b, r->whole, slot.exists, value, slot.in_buffer);
                if (!stores)
                    VEC_PUSH(b->arena, &values, value);
            }
        }
    }
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct stager *s = rw->pass;
    struct ir_builder *b = rw->b;
    const struct record *r = is_buffer_access(node) && node->array->param != PARAM_LOG
                                 ? &s->records[node->array->param]
                                 : NULL;
    if (!r || !r->local)
        return place_item(rw, &s->placement, node);
    struct ir_node **operands = rewritten_operands(rw, node);
    struct ir_node *at = ir_binary_with(b, OP_MUL, thread_number(b), padded_length(r));
    at = ir_binary_with(b, OP_ADD, at, node->array->byte_offset / scalar_table[node->type].size);
    for (int axis = 1; axis < node->array->rank; axis++)
        at = ir_binary(b, OP_ADD, at,
                       ir_binary_with(b, OP_MUL, operands[ir_first_subscript(node) + axis],
                                      stride_of(b->kernel, node->array, axis)));
    if (node->kind == IR_LOAD)
        return rewrite_as(
            rw, node, ir_bitcast(b, move_scalar(b, r->local, operands[0], NULL, at), node->type));
    move_scalar(b, r->local, operands[0], ir_bitcast(b, operands[1], r->local->type), at);
    return true;
}

/* Whether an item has done with `in` before it begins to fill `out`, a record of the same size. */
static bool can_inherit(const struct record *out, const struct record *in)
{
    return is_worth_staging(in) && !in->is_written && !in->heir && in->length == out->length &&
           scalar_bits(in->first_access->type) == scalar_bits(out->first_access->type) &&
           !needs_old_values(out) && !out->first_access->block->owner &&
           in->last_access->id < out->first_access->id;
}

static void find_donor(struct stager *s, struct record *out)
{
    for (struct record *in = s->records; !out->donor && in < s->records + MAX_KERNEL_PARAMS; in++) {
        if (can_inherit(out, in)) {
            out->donor = in;
            in->heir = out;
        }
    }
}

static bool plan(struct stager *s)
{
    struct ir_kernel *kernel = s->survey.kernel;
    IR_WALK (node, &kernel->body->root)
        if (s->survey.is_live[node->id] && is_buffer_access(node) &&
            node->array->param != PARAM_LOG)
            note_access(s, node);
    int bytes = 0, longest = 0;
    bool writes = false;
    for (struct record *r = s->records; r < s->records + MAX_KERNEL_PARAMS; r++) {
        if (!is_worth_staging(r))
            continue;
        find_donor(s, r);
        bytes += r->donor ? 0 : padded_length(r) * scalar_table[r->first_access->type].size;
        longest = r->length > longest ? r->length : longest;
        writes |= r->is_written;
    }
    return bytes && choose_record_tiling(&s->survey, bytes, longest, writes);
}

bool stage_records(struct ir_kernel *kernel)
{
    if (kernel->range_rank != 1)
        return false;
    struct stager *s = NEW(kernel->scratch, struct stager);
    struct ir_builder *b = &s->rw.builder;
    s->survey = survey_kernel(kernel);
    if (!plan(s))
        return false;
    int threads = kernel->tiling.threads[COLUMNS];
    rewriter_start(&s->rw, kernel, visit, s);
    s->span = count_tiles(b, COLUMNS, ir_long(b, threads));
    make_groups(kernel, threads);
    s->start = ir_binary_with(b, OP_MUL, ir_group_coordinate(b, 0), threads);
    struct ir_node *item = ir_binary(b, OP_ADD, s->start, thread_number(b));
    s->placement.coordinates[COLUMNS] = ir_binary(b, OP_ADD, item, s->span.lo);
    for (struct record *r = s->records; r < s->records + MAX_KERNEL_PARAMS; r++)
        if (is_worth_staging(r))
            allocate(kernel, r);
    copy_records(s, true);
    ir_barrier(b, false);
    ir_begin_if(b, ir_binary(b, OP_LT, item, s->span.length));
    rewrite_block(&s->rw, &s->rw.old->root);
    ir_end_then(b);
    ir_barrier(b, false);
    copy_records(s, false);
    rewriter_finish(&s->rw);
    return true;
}
