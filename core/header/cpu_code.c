/* The CPU's code for every launcher, as a C file for the user's own build. No launch is at hand, so
 * each kernel gets a few variants, the quickest first: for dense arrays that are as large as an
 * example's, for any dense arrays, and for anything. */
#include "emit/emit.h"
#include "header/writing.h"
#include "ir/plan_text.h"
#include "runtime/bind.h"

#include <math.h>

enum {
    EXAMPLE_ELEMENTS = 1 << 21
};

struct cpu_file {
    const struct writing *w;
    struct text code, table;
    int count; /* of variants */
    int launcher;
    struct variant_request request;
};

static void write_variant(struct arena *scratch, void *context)
{
    struct cpu_file *file = context;
    const struct ir_kernel *kernel = pipeline_run(scratch, &file->request);
    struct stored_plan stored = {file->request.facts, *plan_make(scratch, kernel)};
    const char *suffix = arena_format(scratch, "_%s_%d", file->w->identity, file->count++);
    text_add(&file->code, emit_source_with_suffix(scratch, kernel, suffix));
    text_format(&file->table, "    {(void (*)(void))%s%s, %d, (const char *const[]){\n",
                stored.plan.entry, suffix, file->launcher);
    write_pieces(&file->table, plan_to_text(scratch, &stored), 8);
    text_add(&file->table, "    }},\n");
}

static void add_variant(struct cpu_file *file, struct facts facts, const int64_t *frame)
{
    struct arena *arena = file->w->arena, scratch = {0};
    file->request.facts = facts;
    file->request.frame = frame;
    weft_status status = arena_try(&scratch, write_variant, file);
    arena_free(&scratch);
    if (status)
        arena_leave(arena);
}

static struct facts dense_facts(const struct instance *instance, int rank)
{
    struct facts facts = {(uint8_t)rank, instance->function->range_rank > 0, true, true};
    for (int i = 0; i < instance->info->param_count; i++)
        facts.views[i].is_dense = instance->params[i].type->kind == TYPE_VIEW;
    return facts;
}

/* Odd, so that the code rests on no extent being a multiple of anything. */
static int64_t example_extent(const struct instance *instance)
{
    int rank = 1;
    for (int i = 0; i < instance->info->param_count; i++)
        if (instance->params[i].type->rank > rank)
            rank = instance->params[i].type->rank;
    return (int64_t)pow(EXAMPLE_ELEMENTS, 1.0 / rank) | 1;
}

static weft_arg example_value(struct arena *arena, const struct type *type, int64_t extent)
{
    if (type->kind == TYPE_VIEW)
        return (weft_arg){WEFT_ARG_NONE};
    if (type->kind == TYPE_SCALAR)
        return WEFT_ARG(type->size < 4 ? 1 : extent);
    return weft_struct_(arena_alloc(arena, 1, (size_t)type->size), (size_t)type->size);
}

/* The frame of a large launch; NULL if there is no plain way to make one up. */
static const int64_t *example_frame(struct arena *arena, const struct launcher *launcher)
{
    const struct instance *instance = launcher->instance;
    const struct function *function = instance->function;
    int64_t extent = example_extent(instance);
    weft_extent *extents = NEW_ARRAY(arena, weft_extent, (size_t)function->extent_name_count + 1);
    for (int i = 0; i < function->extent_name_count; i++)
        extents[i] = (weft_extent){function->extent_names[i].variable->name, extent};
    weft_arg args[MAX_KERNEL_PARAMS];
    weft_type types[MAX_KERNEL_PARAMS];
    weft_shape shapes[MAX_KERNEL_PARAMS];
    for (int i = 0; i < function->param_count; i++)
        args[i] = example_value(arena, instance->params[i].type, extent);
    if (weft_kernel_resolve(launcher->kernel, args, function->param_count, extents, types, shapes))
        return NULL;
    for (int i = 0; i < function->param_count; i++)
        if (args[i].kind == WEFT_ARG_NONE)
            args[i] = (weft_arg){WEFT_ARG_ARRAY, .type = types[i], .as.shape = &shapes[i]};
    struct binding *binding = NEW(arena, struct binding);
    bool is_bound =
        !bind_launch(instance, NULL, NULL, bind_describe(arena, instance, args), binding);
    return is_bound && !binding->is_empty && binding->facts.is_small ? binding->frame : NULL;
}

static void add_variants(struct cpu_file *file, const struct launcher *launcher)
{
    const struct function *function = launcher->instance->function;
    int least = function->range_rank   ? function->range_rank
                : function->least_rank ? function->least_rank
                                       : 1;
    int greatest = function->range_rank ? function->range_rank : function->greatest_rank;
    const int64_t *frame = example_frame(file->w->arena, launcher);
    file->request.signature = launcher->instance->signature;
    if (frame)
        add_variant(file, dense_facts(launcher->instance, least), frame);
    add_variant(file, dense_facts(launcher->instance, least), NULL);
    for (int rank = least; rank <= greatest; rank++)
        add_variant(file, (struct facts){(uint8_t)rank}, NULL);
}

static void write_for_target(const struct writing *w, struct text *out, const struct target *target)
{
    struct cpu_file file = {w, {w->arena}, {w->arena}};
    file.request = (struct variant_request){
        .target = target, .optimization = OPTIMIZE_BY_COST, .capacity = usual_capacity(target)};
    for (; file.launcher < w->launchers.count; file.launcher++)
        if (instance_can_be_prebuilt(w->launchers.items[file.launcher].instance))
            add_variants(&file, &w->launchers.items[file.launcher]);
    text_format(out, "%s\nconst weft_prebuilt_ weft_prebuilt_%s_[] = {\n%s    {0},\n};\n",
                text_string(&file.code), w->identity, text_string(&file.table));
}

const char *cpu_code_text(const struct writing *w, const char *notice)
{
    const struct prebuilding *how = backend_find("cpu")->backend->prebuilding;
    struct text out = {w->arena};
    text_format(&out, "%s#include <weft/typed.h>\n\n%s", notice, how->opening);
    for (int i = 0; i < COUNT_OF(how->choices); i++) {
        text_format(&out, "\n#%s %s\n", i ? "elif" : "if", how->choices[i].condition);
        write_for_target(w, &out, how->choices[i].target);
    }
    text_add(&out, "#endif\n");
    return text_string(&out);
}
