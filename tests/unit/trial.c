#include "trial.h"

#include "backends/cpu/target.h"
#include "emit/c_family.h"
#include "emit/ptx.h"
#include "passes/pipeline.h"

#include <criterion/criterion.h>
#include <string.h>

const struct target *gpu_target(void)
{
    static const struct spelling *const tables[] = {ptx_spellings, c_family_spellings, NULL};
    static const struct dialect dialect = {tables};
    static const struct target gpu = {TARGET_THREADS, &dialect,
                                      .max_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX}};
    return &gpu;
}

static void write_frame(struct trial *t)
{
    const struct function *kernel = t->signature->kernel;
    int64_t usual = t->usual_extent ? t->usual_extent : 1000;
    for (int i = 0; i < kernel->param_count; i++)
        for (int axis = 0; axis < kernel->params[i]->type->rank; axis++)
            t->frame[t->signature->words[i] + axis] =
                i < 3 && axis < 2 && t->extents[i][axis] ? t->extents[i][axis] : usual;
}

static void compile(struct arena *arena, void *context)
{
    struct trial *t = context;
    struct unit *unit = unit_parse(arena, "trial.weft", t->source, strlen(t->source),
                                   &(struct preprocess_options){0});
    struct generic_value generics[MAX_GENERICS] = {0};
    t->signature =
        signature_make(arena, kernel_instantiate(arena, unit, unit_kernel(unit, 0), generics));
    write_frame(t);
    struct variant_request request = {t->signature,
                                      {(uint8_t)t->signature->kernel->range_rank, 1, 1, 1},
                                      t->frame,
                                      t->target ? t->target : cpu_target(CPU_AVX512),
                                      t->is_unoptimized ? OPTIMIZE_NOTHING : OPTIMIZE_BY_COST};
    if (t->has_device)
        request.capacity = usual_capacity(request.target);
    for (int i = 0; i < MAX_KERNEL_PARAMS; i++)
        request.facts.views[i] = (struct view_facts){.is_dense = true, .is_aligned = t->has_device};
    t->kernel = pipeline_run(arena, &request);
    t->plan = plan_make(arena, t->kernel);
}

struct trial trial;

void free_trial(void)
{
    arena_free(&trial.arena);
}

const struct trial *run(struct trial wanted)
{
    free_trial();
    trial = wanted;
    cr_assert(arena_try(&trial.arena, compile, &trial) == WEFT_OK, "%s", error_message());
    return &trial;
}

bool serves(const struct trial *t, int64_t usual_extent)
{
    struct trial other = {.usual_extent = usual_extent, .signature = t->signature};
    write_frame(&other);
    struct dispatch dispatch;
    return plan_prepare(t->plan, other.frame, &dispatch);
}

const struct trial *run_source(const char *source)
{
    return run((struct trial){source});
}

static bool is_usual(const struct ir_node *node)
{
    for (const struct ir_block *block = node->block; block->owner; block = block->parent)
        if (block->owner->control->is_rare && block == &block->owner->control->regions[0])
            return false;
    return true;
}

int count_usual(const struct trial *t, bool (*matches)(const struct ir_node *))
{
    int count = 0;
    IR_WALK (node, &t->kernel->body->root)
        count += matches(node) && is_usual(node);
    return count;
}

bool is_gather(const struct ir_node *node)
{
    return ir_is_access(node) && node->operands[node->operand_count - 1]->lanes > 1;
}
