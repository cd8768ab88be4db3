#include "runtime/extents.h"

#include <inttypes.h>
#include <string.h>

int extent_word(const struct instance *instance, int name)
{
    const struct extent_name *first_use = &instance->function->extent_names[name];
    return instance->signature->words[first_use->param] + first_use->axis;
}

bool extent_uses(const struct expr *extent, const struct variable *variable)
{
    for (int i = 0; i < extent->operand_count; i++)
        if (extent_uses(extent->operands[i], variable))
            return true;
    return extent->kind == EXPR_VARIABLE && extent->variable == variable;
}

struct refusal {
    const struct instance *instance;
    const int64_t *frame;
    const char *const *origins;
    struct mismatch mismatch;
};

/* "5 rows" */
static void add_given(struct text *out, int rank, int axis, int64_t extent)
{
    const char *noun = rank == 1 ? "element" : axis ? "column" : "row";
    if (rank <= 2)
        text_format(out, "%" PRId64 " %s%s", extent, noun, plural(extent));
    else
        text_format(out, "extent %" PRId64 " on axis %d", extent, axis);
}

/* " from a" for a bare name; else ", with n = 4 from a" for each name in the extent. */
static void add_origins(struct text *out, const struct refusal *refusal, const struct expr *extent)
{
    const struct instance *instance = refusal->instance;
    const char *joint = ", with";
    for (int i = 0; i < instance->function->extent_name_count; i++) {
        const struct extent_name *name = &instance->function->extent_names[i];
        if (!extent_uses(extent, name->variable))
            continue;
        if (extent->kind != EXPR_VARIABLE)
            text_format(out, "%s %s = %" PRId64, joint, name->variable->name,
                        refusal->frame[extent_word(instance, i)]);
        const char *origin =
            refusal->origins ? refusal->origins[i] : instance->params[name->param].name;
        if (origin)
            text_format(out, " from %s", origin);
        joint = " and";
    }
}

static void fail_with_mismatch(struct arena *arena, void *context)
{
    const struct refusal *refusal = context;
    struct mismatch mismatch = refusal->mismatch;
    const struct param_info *param = &refusal->instance->info->params[mismatch.param];
    const struct variable *variable = refusal->instance->function->params[mismatch.param];
    const char *written = param->extent_text[mismatch.axis];
    struct text out = {arena};
    text_format(&out, "%s: %s has ", refusal->instance->info->name, param->name);
    add_given(&out, param->rank, mismatch.axis, mismatch.given);
    if (written[strspn(written, "0123456789")])
        text_format(&out, ", but %s = %" PRId64, written, mismatch.expected);
    else
        text_format(&out, ", but is declared with %" PRId64, mismatch.expected);
    add_origins(&out, refusal, variable->extents[mismatch.axis]);
    arena_fail(arena, WEFT_ERROR_ARGUMENT, "%s", text_string(&out));
}

weft_status extent_refuse(const struct instance *instance, const int64_t *frame,
                          const char *const *origins, struct mismatch mismatch)
{
    struct arena arena = {0};
    struct refusal refusal = {instance, frame, origins, mismatch};
    weft_status status = arena_try(&arena, fail_with_mismatch, &refusal);
    arena_free(&arena);
    return status;
}
