#include "ir/plan.h"

#include "ir/interface.h"
#include "ir/plan_recipe.h"

#include <inttypes.h>
#include <string.h>

static void add_copies(struct arena *arena, struct plan_recipe *recipe,
                       const struct ir_kernel *kernel, const struct field *field)
{
    struct argument_copy copy = {-1, 0, field->offset, scalar_table[field->type].size};
    if (field->argument) {
        copy.step =
            formula_import(arena, &recipe->formula, &kernel->formula, field->argument->index);
        VEC_PUSH(arena, &recipe->copies, copy);
        return;
    }
    for (int64_t i = 0; i < field->array->count; i++, copy.offset += copy.size) {
        copy.frame_byte = (int)field->array->values[i];
        VEC_PUSH(arena, &recipe->copies, copy);
    }
}

static void add_guard(struct arena *arena, struct formula *to, const struct formula *from,
                      struct guard guard)
{
    guard.terms = arena_copy(arena, guard.terms, (size_t)guard.term_count * sizeof *guard.terms);
    for (struct guard_term *term = guard.terms; term < guard.terms + guard.term_count; term++)
        for (int i = 0; i < term->degree; i++)
            term->steps[i] = formula_import(arena, to, from, term->steps[i]);
    VEC_PUSH(arena, &to->guards, guard);
}

static const struct plan_recipe *make_recipe(struct arena *arena, const struct ir_kernel *kernel,
                                             const struct kernel_interface *interface)
{
    struct plan_recipe *recipe = NEW(arena, struct plan_recipe);
    struct formula *formula = &recipe->formula;
    VEC_EACH (guard, &kernel->formula.guards)
        add_guard(arena, formula, &kernel->formula, *guard);
    recipe->guarded_steps = formula->steps.count;
    VEC_EACH (field, &interface->fields)
        add_copies(arena, recipe, kernel, field);
    for (int axis = 0; axis < 3; axis++)
        recipe->group_steps[axis] =
            formula_import(arena, formula, &kernel->formula, kernel->group_steps[axis]);
    recipe->work_step = formula_import(arena, formula, &kernel->formula, kernel->work_step);
    return recipe;
}

static void keep_sites(struct arena *arena, struct plan *plan, const struct ir_kernel *kernel)
{
    struct site *sites = NEW_ARRAY(arena, struct site, (size_t)kernel->sites.count);
    VEC_EACH (site, &kernel->sites) {
        struct site *kept = &sites[plan->site_count++];
        *kept = *site;
        kept->text = site->text ? arena_string(arena, site->text, strlen(site->text)) : "";
        kept->value_types =
            arena_copy(arena, site->value_types, (size_t)site->value_count * sizeof(enum scalar));
        plan->prints |= site->kind == SITE_PRINT;
    }
    plan->sites = sites;
}

const struct plan *plan_make(struct arena *arena, const struct ir_kernel *kernel)
{
    struct kernel_interface interface = ir_interface(arena, kernel);
    struct plan *plan = NEW(arena, struct plan);
    plan->name = arena_format(arena, "%s", kernel->function->name);
    plan->entry = interface.entry;
    VEC_EACH (param, &interface.buffers) {
        if (*param == PARAM_LOG)
            plan->uses_log = true;
        else
            plan->buffer_params[plan->buffer_count++] = *param;
    }
    plan->launches = plan->uses_log && kernel->family;
    plan->argument_bytes = interface.argument_bytes;
    plan->has_narrow_arguments = interface.has_narrow_arguments;
    memcpy(plan->group_size, kernel->group_size, sizeof plan->group_size);
    plan->resident_groups = kernel->tiling.resident_groups;
    plan->local_block_bytes = interface.local_block_bytes;
    plan->uses_subgroups = interface.uses_subgroups;
    plan->fastmath = kernel->function->fastmath;
    plan->recipe = make_recipe(arena, kernel, &interface);
    keep_sites(arena, plan, kernel);
    return plan;
}

bool plan_prepare(const struct plan *plan, const int64_t *frame, struct dispatch *out)
{
    const struct plan_recipe *recipe = plan->recipe;
    uint64_t values[MAX_FORMULA_STEPS];
    formula_run(&recipe->formula, 0, recipe->guarded_steps, frame, values);
    VEC_EACH (guard, &recipe->formula.guards)
        if (!guard_is_met(&recipe->formula, guard, values))
            return false;
    formula_run(&recipe->formula, recipe->guarded_steps, recipe->formula.steps.count, frame,
                values);
    VEC_EACH (copy, &recipe->copies) {
        const void *from = copy->step < 0 ? (const void *)((const char *)frame + copy->frame_byte)
                                          : &values[copy->step];
        memcpy(out->arguments + copy->offset, from, (size_t)copy->size);
    }
    for (int axis = 0; axis < 3; axis++)
        out->groups[axis] = (int64_t)values[recipe->group_steps[axis]];
    out->frame = frame;
    out->work = (double)(int64_t)values[recipe->work_step];
    return true;
}

weft_status plan_check_group(const struct plan *plan, int64_t most_items)
{
    int items = plan->group_size[0] * plan->group_size[1] * plan->group_size[2];
    if (items <= most_items)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "'%s' has groups of %d work-items, but this device's limit for it is %" PRId64
                     "; use smaller groups, or keep fewer values in each work-item",
                     plan->name, items, most_items);
}
