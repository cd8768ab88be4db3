/* A reduction with few outputs is cut into parts, whose totals a second launch combines. The cut
 * depends only on the sizes and on the kind of device, so that results repeat. */
#include "runtime/steps.h"

#include "ir/formula.h"
#include "notation/program.h"
#include "runtime/buffer.h"
#include "runtime/types.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENOUGH_OUTPUTS_ON_GPU = 1 << 15,
    ENOUGH_OUTPUTS_ON_CPU = 1 << 12,
    LONG_REDUCTION = 1024,
    VERY_FEW_OUTPUTS = 16,
    ITEM_PART = 256,           /* terms, for a work-item by itself */
    TEAM_PART = 1 << 14,       /* and for a team */
    SMALL_TEAM_PART = 1 << 11, /* so that a launch of up to SMALL_LAUNCH terms still fills a GPU */
    SMALL_LAUNCH = 1 << 25,
    TEST_SCALE = ITEM_PART / 2, /* tests cut a reduction as if it were so much longer */
    MOST_PARTS = 1 << 14,
    MOST_PARTIALS = 1 << 20,
};

struct walk {
    const struct stepper *stepper;
    const struct instance *instance;
    weft_arg args[MAX_KERNEL_PARAMS];
    weft_buffer *copies[MAX_KERNEL_PARAMS];
    weft_buffer **arrays, *partials;
    int64_t spans[MAX_STEP_INDEXES], counts[MAX_STEP_INDEXES];
    uint64_t values[MAX_FORMULA_STEPS];
};

static int64_t size_at(const struct walk *w, int size)
{
    return (int64_t)w->values[w->instance->signature->size_steps[size]];
}

static weft_status check_sizes(const struct walk *w)
{
    const char *name = w->instance->info->name;
    VEC_EACH (check, &w->instance->program->checks) {
        int64_t size = size_at(w, check->size);
        if (check->other < 0 && size <= 0)
            return error_set(WEFT_ERROR_ARGUMENT, "%s: %s%" PRId64, name, check->pieces[0], size);
        if (check->other >= 0 && size != size_at(w, check->other))
            return error_set(WEFT_ERROR_ARGUMENT, "%s: %s%" PRId64 "%s%" PRId64, name,
                             check->pieces[0], size, check->pieces[1], size_at(w, check->other));
    }
    return WEFT_OK;
}

static void drop(const struct walk *w, weft_buffer *buffer)
{
    if (w->stepper->device)
        weft_buffer_free(buffer);
    else
        free(buffer);
}

static weft_buffer *make_buffer(const struct walk *w, weft_type type, const weft_shape *shape,
                                bool needs_zeros)
{
    if (w->stepper->device)
        return buffer_allocate(w->stepper->device, type, shape, needs_zeros);
    weft_buffer *buffer = host_allocate(sizeof *buffer);
    if (!buffer || !buffer_describe(NULL, type, shape, buffer))
        return buffer;
    free(buffer);
    return NULL;
}

static weft_status make_arrays(struct walk *w)
{
    const struct program *program = w->instance->program;
    for (int i = 0; i < program->arrays.count; i++) {
        const struct program_array *array = &program->arrays.items[i];
        weft_shape shape = {array->variable->type->rank};
        for (int axis = 0; axis < shape.rank; axis++)
            shape.extents[axis] = size_at(w, array->extents[axis]);
        w->arrays[i] =
            make_buffer(w, handle_of(array->variable->type->element), &shape, array->needs_zeros);
        if (!w->arrays[i])
            return error_set(error_status(), "%s: for its array %s: %s", w->instance->info->name,
                             array->variable->name, error_message());
    }
    return WEFT_OK;
}

static bool overlaps_output(const struct walk *w, const weft_buffer *input)
{
    for (int i = 0; i < w->instance->info->param_count; i++)
        if (w->instance->program->writes[i] && buffers_may_overlap(input, w->args[i].as.buffer))
            return true;
    return false;
}

/* An input is read as it was at the launch. */
static weft_status copy_overlapping(struct walk *w)
{
    for (int i = 0; i < w->instance->info->param_count; i++) {
        const weft_buffer *input = w->args[i].as.buffer;
        if (w->instance->params[i].type->kind != TYPE_VIEW || w->instance->program->writes[i] ||
            !overlaps_output(w, input))
            continue;
        w->copies[i] = make_buffer(w, input->type, &input->shape, false);
        if (!w->copies[i] || (w->stepper->device && weft_copy(w->copies[i], input)))
            return error_status();
        w->args[i] = WEFT_ARG(w->copies[i]);
    }
    return WEFT_OK;
}

static weft_arg supplied(const struct walk *w, struct supply supply)
{
    switch (supply.kind) {
    case SUPPLY_PARAM:
        return w->args[supply.index];
    case SUPPLY_ARRAY:
        return WEFT_ARG(w->arrays[supply.index]);
    case SUPPLY_SIZE:
        return WEFT_ARG(size_at(w, supply.index));
    case SUPPLY_PARTIALS:
        return WEFT_ARG(w->partials);
    default:
        return WEFT_ARG((supply.kind == SUPPLY_SPAN ? w->spans : w->counts)[supply.index]);
    }
}

static weft_status launch_stage(const struct walk *w, int number)
{
    const struct stage *stage = &w->instance->program->stages.items[number];
    weft_arg args[MAX_KERNEL_PARAMS];
    for (int i = 0; i < stage->kernel->param_count; i++)
        args[i] = supplied(w, stage->supplies[i]);
    return w->stepper->launch(w->stepper->context, w->instance->stages[number], args);
}

static double product_of(const struct walk *w, const int *sizes, int count)
{
    double product = 1;
    for (int i = 0; i < count; i++)
        product *= (double)size_at(w, sizes[i]);
    return product;
}

static int64_t pieces_of(int64_t length, int64_t each)
{
    return (length - 1) / each + 1;
}

/* Cuts the first indexes first, so that a part's rows stay long. Gives the number of parts. */
static int64_t cut(struct walk *w, const struct program_step *step, int64_t wanted, enum team team)
{
    int64_t parts = 1;
    for (int i = 0; i < step->reduced_count; i++) {
        int64_t length = size_at(w, step->lengths[step->output_count + i]);
        int64_t unit = i == step->reduced_count - 1 ? team_size(team) : 1;
        w->spans[i] = unit * pieces_of(pieces_of(length, wanted / parts), unit);
        w->counts[i] = pieces_of(length, w->spans[i]);
        parts *= w->counts[i];
    }
    return parts;
}

/* The device's kind of team, if the step has that, and a row of this length keeps it busy. */
static enum team team_for(const struct walk *w, const struct program_step *step, int64_t row)
{
    const struct target *target = w->stepper->target;
    enum team team = target->model == TARGET_THREADS ? TEAM_OF_THREADS : TEAM_OF_LANES;
    bool fits = !target->max_group_items || target->max_group_items >= team_size(team);
    return fits && step->stages[STAGE_WHOLE][team] >= 0 && 2 * row >= team_size(team) ? team
                                                                                      : TEAM_OF_ONE;
}

static weft_status launch_in_parts(struct walk *w, const struct program_step *step, int64_t parts,
                                   enum team team)
{
    weft_shape shape = {1 + step->output_count, {parts}};
    for (int i = 0; i < step->output_count; i++)
        shape.extents[1 + i] = size_at(w, step->lengths[i]);
    bool are_few = product_of(w, step->lengths, step->output_count) < (double)parts;
    enum team combiners = are_few ? team_for(w, step, parts) : TEAM_OF_ONE;
    w->partials = make_buffer(w, handle_of(type_scalar(step->total_type)), &shape, false);
    bool failed = !w->partials || launch_stage(w, step->stages[STAGE_PARTS][team]) ||
                  launch_stage(w, step->stages[STAGE_COMBINE][combiners]);
    drop(w, w->partials);
    return failed ? error_status() : WEFT_OK;
}

static weft_status take_step(struct walk *w, const struct program_step *step)
{
    const int *reduced = step->lengths + step->output_count;
    double outputs = product_of(w, step->lengths, step->output_count);
    double terms = product_of(w, reduced, step->reduced_count) *
                   (w->stepper->optimization == OPTIMIZE_REGARDLESS ? TEST_SCALE : 1);
    bool is_gpu = w->stepper->target->model == TARGET_THREADS && w->stepper->capacity.units;
    if (!outputs || (step->needed >= 0 && !size_at(w, step->needed)))
        return WEFT_OK;
    if (outputs >= (is_gpu ? ENOUGH_OUTPUTS_ON_GPU : ENOUGH_OUTPUTS_ON_CPU) ||
        terms < LONG_REDUCTION || !step->reduced_count)
        return launch_stage(w, step->stages[STAGE_WHOLE][TEAM_OF_ONE]);
    enum team team = step->suits_groups || outputs < VERY_FEW_OUTPUTS
                         ? team_for(w, step, size_at(w, reduced[step->reduced_count - 1]))
                         : TEAM_OF_ONE;
    double each = !team                                      ? ITEM_PART
                  : is_gpu && outputs * terms < SMALL_LAUNCH ? SMALL_TEAM_PART
                                                             : TEAM_PART;
    double wanted = fmin(ceil(terms / each), fmin(MOST_PARTS, MOST_PARTIALS / outputs));
    int64_t parts = cut(w, step, (int64_t)wanted, team);
    return parts > 1 ? launch_in_parts(w, step, parts, team)
                     : launch_stage(w, step->stages[STAGE_WHOLE][team]);
}

static weft_status take_all(struct walk *w)
{
    if (check_sizes(w) || make_arrays(w) || copy_overlapping(w))
        return error_status();
    VEC_EACH (step, &w->instance->program->steps)
        if (take_step(w, step))
            return error_status();
    return WEFT_OK;
}

weft_status steps_take(const struct stepper *stepper, const struct instance *instance,
                       const weft_arg *args, const struct binding *binding, weft_buffer **result)
{
    const struct program *program = instance->program;
    const struct formula *formula = instance->signature->formula;
    int param_count = instance->info->param_count;
    struct walk w; /* too large to clear at each launch */
    w.stepper = stepper;
    w.instance = instance;
    w.arrays = host_allocate(((size_t)program->arrays.count + 1) * sizeof(weft_buffer *));
    if (!w.arrays)
        return WEFT_ERROR_MEMORY;
    for (int i = 0; i < param_count; i++) {
        w.args[i] = args[i];
        w.copies[i] = NULL;
    }
    formula_run(formula, 0, formula->steps.count, binding->frame, w.values);
    weft_status status = take_all(&w);
    if (result && !status) {
        *result = w.arrays[program->last_array];
        w.arrays[program->last_array] = NULL;
    }
    for (int i = 0; i < program->arrays.count; i++)
        drop(&w, w.arrays[i]);
    for (int i = 0; i < param_count; i++)
        drop(&w, w.copies[i]);
    free(w.arrays);
    return status;
}
