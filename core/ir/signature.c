#include "ir/signature.h"

#include "ir/lower.h"

static void lay_out_frame(struct arena *arena, struct signature *signature)
{
    const struct function *kernel = signature->kernel;
    int64_t word = FRAME_PARAMS, value_words = 0;
    for (int i = 0; i < kernel->param_count; i++) {
        const struct type *type = kernel->params[i]->type;
        int64_t words = (type->size + (int64_t)sizeof(int64_t) - 1) / (int64_t)sizeof(int64_t);
        value_words += words;
        if (value_words * (int64_t)sizeof(int64_t) > MAX_VALUE_BYTES)
            fail_at(
                arena, kernel->params[i]->at,
                "a kernel's by-value parameters may take %d bytes in all; pass '%s' in a buffer",
                MAX_VALUE_BYTES, kernel->params[i]->name);
        signature->words[i] = (int)word;
        word += type->kind == TYPE_VIEW ? 2 * (int64_t)type->rank : words;
    }
}

/* Keeps only the steps that the signature names, since they run at each launch. */
static const struct formula *keep_needed(struct arena *arena, struct signature *signature,
                                         const struct formula *all)
{
    const struct function *kernel = signature->kernel;
    struct formula *kept = NEW(arena, struct formula);
    for (int i = 0; i < kernel->param_count; i++) {
        const struct type *type = kernel->params[i]->type;
        int *steps = signature->extent_steps[i];
        for (int axis = 0; type->kind == TYPE_VIEW && axis < type->rank; axis++)
            steps[axis] = formula_import(arena, kept, all, steps[axis]);
    }
    for (int axis = 0; axis < kernel->range_rank; axis++) {
        signature->lo_steps[axis] = formula_import(arena, kept, all, signature->lo_steps[axis]);
        signature->hi_steps[axis] = formula_import(arena, kept, all, signature->hi_steps[axis]);
    }
    for (int i = 0; i < signature->size_count; i++)
        signature->size_steps[i] = formula_import(arena, kept, all, signature->size_steps[i]);
    return kept;
}

const struct signature *signature_make(struct arena *arena, const struct function *kernel)
{
    return signature_with_sizes(arena, kernel, NULL, 0);
}

const struct signature *signature_with_sizes(struct arena *arena, const struct function *kernel,
                                             const struct expr *const *more, int count)
{
    struct signature *signature = NEW(arena, struct signature);
    *signature = (struct signature){kernel, .sizes = more, NEW_ARRAY(arena, int, count), count};
    lay_out_frame(arena, signature);
    struct ir_kernel sizes = {.arena = arena, .scratch = arena, .function = kernel};
    lower_signature(&sizes, signature);
    signature->formula = keep_needed(arena, signature, &sizes.formula);
    return signature;
}

void signature_expect(const struct signature *signature, const int64_t *frame,
                      struct expectation *out)
{
    const struct function *kernel = signature->kernel;
    uint64_t values[MAX_FORMULA_STEPS];
    formula_run(signature->formula, 0, signature->formula->steps.count, frame, values);
    for (int i = 0; i < kernel->param_count; i++) {
        const struct type *type = kernel->params[i]->type;
        for (int axis = 0; type->kind == TYPE_VIEW && axis < type->rank; axis++)
            out->extents[i][axis] = (int64_t)values[signature->extent_steps[i][axis]];
    }
    for (int axis = 0; axis < kernel->range_rank; axis++) {
        out->lo[axis] = (int64_t)values[signature->lo_steps[axis]];
        out->hi[axis] = (int64_t)values[signature->hi_steps[axis]];
    }
}
