/* A launcher is a typed function. C++ converts its arguments by itself; in C, a macro of the same
 * name does. */
#include "header/writing.h"

#include <string.h>

static bool is_identifier(const char *name)
{
    static const char characters[] =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *name > '9' && !name[strspn(name, characters)];
}

static bool is_over_form(const char *name, const char *other)
{
    return !strncmp(name, other, strlen(other)) && !strcmp(name + strlen(other), "_over");
}

static void check_name(const struct writing *w, const char *name, const char *text)
{
    static const char *const reserved[] = {"main", "std", "assert", "offsetof", "size_t"};
    bool is_usable = is_identifier(name) && !is_keyword(name);
    for (int i = 0; i < COUNT_OF(reserved); i++)
        is_usable &= strcmp(name, reserved[i]) != 0;
    const char *problem = is_usable ? NULL : "cannot name a function in C and C++";
    VEC_EACH (other, &w->launchers)
        if (!strcmp(other->name, name) || is_over_form(name, other->name) ||
            is_over_form(other->name, name))
            problem = "is taken by another launcher, or its _over form";
    if (problem)
        arena_fail(w->arena, WEFT_ERROR_ARGUMENT, "'%s' %s; give another, as in 'launch_it=%s'",
                   name, problem, text);
}

static void add_launcher(struct writing *w, const char *name, const char *text)
{
    check_name(w, name, text);
    struct launcher launcher = {name, text, weft_kernel_get(w->module, text)};
    launcher.instance = module_instantiate(launcher.kernel);
    if (!launcher.instance)
        arena_leave(w->arena);
    VEC_PUSH(w->arena, &w->launchers, launcher);
}

static void add_requested(struct writing *w, const char *request)
{
    size_t length = strcspn(request, "=<");
    if (request[length] != '=')
        arena_fail(w->arena, WEFT_ERROR_ARGUMENT,
                   "'%s' needs a name for its launcher, as in 'my_launcher=%s'", request, request);
    add_launcher(w, arena_string(w->arena, request, length), request + length + 1);
}

static bool needs_generics(const struct kernel_info *info)
{
    for (int i = 0; i < info->generic_count; i++)
        if (!info->generics[i].has_default)
            return true;
    return false;
}

static bool has_launcher(const struct writing *w, const struct kernel_info *info)
{
    VEC_EACH (launcher, &w->launchers)
        if (launcher->instance->info == info)
            return true;
    return false;
}

void choose_launchers(struct writing *w, const char *const *requests)
{
    for (; requests && *requests; requests++)
        add_requested(w, *requests);
    const struct unit *unit = w->module->unit;
    for (int i = 0; i < unit_kernel_count(unit); i++) {
        const struct kernel_info *info = unit_kernel(unit, i);
        if (!has_launcher(w, info) && !needs_generics(info))
            add_launcher(w, info->name, info->name);
    }
    if (w->launchers.count || !unit_kernel_count(unit))
        return;
    const struct kernel_info *first = unit_kernel(unit, 0);
    arena_fail(w->arena, WEFT_ERROR_ARGUMENT,
               "every kernel is generic, so name the instances to launch, as in '%s=%s<%s>'",
               first->name, first->name, first->generics[0].is_type ? "float" : "4");
}

/* The lists that a launcher is made of. Each item starts with its comma. */
struct lists {
    struct text plain;     /* for people */
    struct text declared;  /* the function's parameters */
    struct text names;     /* the same, as arguments */
    struct text converted; /* by the macro */
    struct text tagged;    /* as weft_arg, each ending with its comma instead */
};

struct parameter_form {
    const char *plain, *declared;
    const char *conversion; /* the start of a macro's call; or NULL */
};

static struct parameter_form form_of(struct writing *w, const struct type *type)
{
    if (type->kind == TYPE_VIEW) {
        const char *kind =
            arena_format(w->arena, "%s_%dd", handle_element(w, type->element), type->rank);
        const char *handle =
            arena_format(w->arena, "weft_%s%s", type->read_only ? "const_" : "", kind);
        return (struct parameter_form){
            handle, handle,
            type->read_only ? arena_format(w->arena, "WEFT_CONST_(%s, ", kind) : NULL};
    }
    const char *host = host_type(w, type);
    if (type->kind != TYPE_SCALAR)
        return (struct parameter_form){host, host};
    return scalar_in(type->scalar, SCALARS_BITS)
               ? (struct parameter_form){host, "weft_integer_", "WEFT_INTEGER_("}
               : (struct parameter_form){scalar_table[type->scalar].c_name, "weft_number_",
                                         "WEFT_NUMBER_("};
}

/* Its name gets a prefix, so that it can be no keyword or macro. */
static void add_parameter(struct writing *w, struct lists *lists, const struct parameter *param,
                          int index)
{
    struct parameter_form form = form_of(w, param->type);
    const char *name = *param->name ? arena_format(w->arena, "arg_%s", param->name)
                                    : arena_format(w->arena, "arg%d", index);
    text_format(&lists->plain, ", %s %s", form.plain, param->name);
    text_format(&lists->declared, ", %s %s", form.declared, name);
    text_format(&lists->names, ", %s", name);
    text_format(&lists->converted, ", %s%s)", form.conversion ? form.conversion : "(", name);
    if (param->type->kind == TYPE_VIEW)
        text_format(&lists->tagged, "WEFT_ARG(%s.buffer), ", name);
    else if (param->type->kind == TYPE_SCALAR)
        text_format(&lists->tagged, "%s.arg, ", name);
    else
        text_format(&lists->tagged, "WEFT_STRUCT(%s), ", name);
}

static void write_function(struct writing *w, int index, const struct lists *lists, bool has_range)
{
    const struct launcher *launcher = &w->launchers.items[index];
    const char *name = arena_format(w->arena, "%s%s", launcher->name, has_range ? "_over" : "");
    const char *range = has_range ? ", weft_shape range" : "";
    text_format(&w->out, "/* weft_status %s(weft_device *device%s%s); */\n", name, range,
                text_string(&lists->plain));
    text_format(
        &w->out,
        "WEFT_CHECKED static inline weft_status\n"
        "%s( /* if this name is taken, give `weft header` another: NAME=KERNEL */\n"
        "    weft_device *weft_on%s%s)\n{\n"
        "    const weft_arg weft_args[] = {%sweft_bool_(false)};\n"
        "    weft_kernel *weft_it = weft_embedded_kernel_(weft_on, weft_module_%s_(), %d);\n"
        "    return weft_launch_args(weft_it, %s, weft_args, %d);\n}\n",
        name, has_range ? ", weft_shape weft_range" : "", text_string(&lists->declared),
        text_string(&lists->tagged), w->identity, index, has_range ? "&weft_range" : "WEFT_NULL_",
        launcher->instance->info->param_count);
    const char *passed = has_range ? ", weft_range" : "";
    text_format(
        &w->out, "#ifndef __cplusplus\n#define %s(weft_on%s%s) \\\n    %s(weft_on%s%s)\n#endif\n\n",
        name, passed, text_string(&lists->names), name, passed, text_string(&lists->converted));
}

void write_launcher(struct writing *w, int index)
{
    const struct instance *instance = w->launchers.items[index].instance;
    struct arena *arena = w->arena;
    struct lists lists = {{arena}, {arena}, {arena}, {arena}, {arena}};
    for (int i = 0; i < instance->info->param_count; i++)
        add_parameter(w, &lists, &instance->params[i], i);
    if (instance->function->range_rank)
        write_function(w, index, &lists, false);
    if (!instance->program)
        write_function(w, index, &lists, true);
}
