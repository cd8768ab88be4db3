/* The front end's entry points. Each starts a request of its own on the parsed module. */
#include "lang/checker.h"
#include "lang/parser.h"

#include <string.h>

/* The checker at the root of a request. */
struct root {
    struct request request;
    struct checker c;
};

static struct checker *start(struct root *root, struct arena *arena, struct unit *unit)
{
    *root = (struct root){{++unit->requests}, {arena, unit, &root->request}};
    return &root->c;
}

/* Looks through typedefs of arrays, whose axes count as the view's. */
static void describe_view(struct param_info *info, const struct node *type)
{
    for (int axis = 0; axis < info->rank || type->kind == NODE_TYPE_ARRAY;) {
        if (type->kind == NODE_TYPE_NAME) {
            type = type->symbol->type;
            continue;
        }
        for (int i = 1; i < type->count; i++)
            info->extent_text[axis++] = type->children[i] ? type->children[i]->text : "";
        type = type->children[0];
    }
    info->type_text = type->text;
}

static const char *value_text(struct arena *arena, const struct node *type)
{
    if (type->kind != NODE_TYPE_ARRAY)
        return type->text;
    struct text text = {arena};
    text_add(&text, value_text(arena, type->children[0]));
    for (int i = 1; i < type->count; i++)
        text_format(&text, "%s%s", i > 1 ? ", " : "[",
                    type->children[i] ? type->children[i]->text : "");
    text_add(&text, "]");
    return text_string(&text);
}

static struct param_info describe_param(struct arena *arena, const struct symbol *param)
{
    struct param_info info = {param->name, param->is_view, param->is_view && param->is_const,
                              param->rank};
    if (param->is_view)
        describe_view(&info, param->type);
    else
        info.type_text = value_text(arena, param->type);
    return info;
}

static struct kernel_info describe_kernel(struct arena *arena, const struct decl *decl)
{
    struct generic_info *generics =
        NEW_ARRAY(arena, struct generic_info, (size_t)decl->generics.count);
    struct param_info *params = NEW_ARRAY(arena, struct param_info, (size_t)decl->params.count);
    for (int i = 0; i < decl->generics.count; i++) {
        const struct symbol *generic = decl->generics.items[i];
        generics[i] = (struct generic_info){generic->name, generic->kind == SYMBOL_GENERIC_TYPE,
                                            generic->value != NULL};
    }
    for (int i = 0; i < decl->params.count; i++)
        params[i] = describe_param(arena, decl->params.items[i]);
    return (struct kernel_info){decl->token->text,
                                decl->token->at,
                                generics,
                                decl->generics.count,
                                params,
                                decl->params.count,
                                decl};
}

static void parse_part(struct arena *arena, struct unit *unit, const struct token *tokens,
                       bool is_library)
{
    unit->module.is_library = is_library;
    if (tokens)
        parse_module(arena, &unit->module, tokens);
}

static void parse_users_parts(struct arena *arena, struct unit *unit, struct module_tokens tokens)
{
    unit->tokens = tokens;
    parse_part(arena, unit, tokens.libraries, true);
    unit->library_items = unit->module.items.count;
    parse_part(arena, unit, tokens.own, false);
}

static struct unit *finish_unit(struct arena *arena, struct unit *unit)
{
    unit->bindings = NEW_ARRAY(arena, struct binding, (size_t)unit->module.slot_count);
    VEC_EACH (item, &unit->module.items) {
        const struct decl *decl = (*item)->symbol ? (*item)->symbol->decl : NULL;
        if (decl && decl->is_kernel && decl->body)
            VEC_PUSH(arena, &unit->kernels, describe_kernel(arena, decl));
    }
    return unit;
}

struct unit *unit_parse(struct arena *arena, const char *name, const char *text, size_t length,
                        const struct preprocess_options *options)
{
    struct unit *unit = NEW(arena, struct unit);
    unit->module.is_formula = options && options->is_formula;
    parse_users_parts(arena, unit, preprocess_module(arena, name, text, length, options));
    return finish_unit(arena, unit);
}

struct unit *unit_parse_library(struct arena *arena, const char *path)
{
    struct unit *unit = NEW(arena, struct unit);
    parse_part(arena, unit, preprocess_library(arena, path), true);
    return finish_unit(arena, unit);
}

struct unit *unit_parse_joined(struct arena *arena, const char *path, const struct unit *user,
                               const char *joint)
{
    struct unit *unit = NEW(arena, struct unit);
    parse_part(arena, unit, preprocess_library(arena, path), true);
    parse_users_parts(arena, unit, user->tokens);
    parse_part(arena, unit, preprocess(arena, "<operator>", joint, strlen(joint), NULL), true);
    return finish_unit(arena, unit);
}

static bool has_all_defaults(const struct decl *decl)
{
    VEC_EACH (generic, &decl->generics)
        if (!(*generic)->value)
            return false;
    return true;
}

static void check_with_defaults(struct checker *c, const struct decl *decl)
{
    const struct instance *instance =
        instantiate(c, decl, (struct generic_value[MAX_GENERICS]){0}, (struct location){0});
    if (decl->is_kernel)
        check_descendants(c, instance->function);
}

static void check_item(struct checker *c, const struct node *item)
{
    const struct decl *decl = item->symbol ? item->symbol->decl : NULL;
    if (!decl || (item->symbol->kind == SYMBOL_STRUCT && !decl->generics.count))
        check_statement(c, item, NULL);
    else if (item->symbol->kind == SYMBOL_FUNCTION && !decl->body)
        return;
    else if (decl->is_kernel && has_all_defaults(decl))
        check_with_defaults(c, decl);
    else if (!has_all_defaults(decl) || !probe_attempt(c, check_with_defaults, decl))
        probe_declaration(c, decl);
}

void unit_check(struct arena *arena, struct unit *unit)
{
    struct root root;
    struct checker *c = start(&root, arena, unit);
    for (int i = unit->library_items; i < unit->module.items.count; i++)
        check_item(c, unit->module.items.items[i]);
    VEC_EACH (prototype, &unit->module.prototypes)
        probe_attempt(c, check_prototype, *prototype);
}

int unit_kernel_count(const struct unit *unit)
{
    return unit->kernels.count;
}

const struct kernel_info *unit_kernel(const struct unit *unit, int index)
{
    return &unit->kernels.items[index];
}

const struct native_body *unit_native(const struct unit *unit, int index)
{
    return index < unit->module.natives.count ? &unit->module.natives.items[index] : NULL;
}

name_list unit_type_names(struct arena *arena, const struct unit *unit)
{
    name_list names = {0};
    for (int i = unit->library_items; i < unit->module.items.count; i++) {
        const struct symbol *symbol = unit->module.items.items[i]->symbol;
        if (symbol && symbol_is_type(symbol) && !(symbol->decl && symbol->decl->generics.count))
            VEC_PUSH(arena, &names, symbol->name);
    }
    return names;
}

/* A name given through the C interface, whose mistakes are the caller's and not the module's. */
struct lookup {
    struct checker *c;
    const char *what, *text;
    const struct kernel_info *kernel;
    struct generic_value *generics;
    const struct type *type;
};

static const struct token *tokens_of(const struct lookup *lookup)
{
    struct arena *arena = lookup->c->arena;
    if (!*lookup->text || strpbrk(lookup->text, "{};#%\\"))
        arena_fail(arena, WEFT_ERROR_ARGUMENT, "'%s' is not a %s", lookup->text, lookup->what);
    return preprocess(arena, arena_format(arena, "<%s>", lookup->what), lookup->text,
                      strlen(lookup->text), &(struct preprocess_options){0});
}

static void run_lookup(struct lookup *lookup, void (*work)(struct arena *, void *))
{
    struct arena *arena = lookup->c->arena;
    weft_status status = arena_try(arena, work, lookup);
    if (status)
        arena_fail(arena, status == WEFT_ERROR_SOURCE ? WEFT_ERROR_ARGUMENT : status, "%s",
                   error_message());
}

static void read_generics(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    const struct node *name = parse_lone_name(arena, &lookup->c->unit->module, tokens_of(lookup));
    check_generic_arguments(lookup->c, lookup->kernel->decl, name, lookup->generics);
}

static _Noreturn void fail_no_kernel(struct arena *arena, const struct unit *unit, const char *name)
{
    struct text list = {arena};
    VEC_EACH (kernel, &unit->kernels)
        text_format(&list, "%s%s", list.length ? ", " : "its kernels are: ", kernel->name);
    const struct symbol *symbol = module_find(&unit->module, name, strlen(name));
    bool is_function = symbol && symbol->kind == SYMBOL_FUNCTION && !symbol->decl->is_kernel;
    arena_fail(arena, WEFT_ERROR_ARGUMENT, "the module has no kernel named '%s'%s; %s", name,
               is_function ? " (that function is not marked '@kernel')" : "",
               list.length ? text_string(&list) : "it has no kernels");
}

static void read_derivative(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    const struct decl *decl = derive_signature(arena, lookup->kernel->decl, tokens_of(lookup));
    struct kernel_info info = describe_kernel(arena, decl);
    lookup->kernel = arena_copy(arena, &info, sizeof info);
}

/* `name` starts with that of `kernel`, which takes `length` characters. */
static const struct kernel_info *find_derivative(struct checker *c,
                                                 const struct kernel_info *kernel, const char *name,
                                                 size_t length)
{
    size_t whole = strcspn(name, "<");
    struct lookup lookup = {c, "derivative", arena_string(c->arena, name + length, whole - length),
                            map_get(&c->unit->derivatives, name, whole)};
    if (lookup.kernel)
        return lookup.kernel;
    lookup.kernel = kernel;
    run_lookup(&lookup, read_derivative);
    map_put(c->arena, &c->unit->derivatives, name, whole, (void *)lookup.kernel);
    return lookup.kernel;
}

const struct kernel_info *unit_find_kernel(struct arena *arena, struct unit *unit, const char *text,
                                           struct generic_value *generics)
{
    const char *name = text + strspn(text, " \t");
    size_t length = strcspn(name, "<. \t");
    memset(generics, 0, MAX_GENERICS * sizeof *generics);
    const struct symbol *symbol = module_find(&unit->module, name, length);
    const struct kernel_info *found = NULL;
    VEC_EACH (kernel, &unit->kernels)
        if (kernel->decl->symbol == symbol)
            found = kernel;
    if (!found)
        fail_no_kernel(arena, unit, arena_string(arena, name, length));
    if (!found->generic_count && strchr(name, '<'))
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "the kernel '%s' has no generics, but '%s' gives some", found->name, text);
    struct root root;
    struct lookup lookup = {start(&root, arena, unit), "kernel name", text, found, generics};
    if (name[length] == '.') {
        lookup.text = arena_format(arena, "%s%s", found->name, name + strcspn(name, "<"));
        found = find_derivative(lookup.c, found, name, length);
    }
    if (name[length])
        run_lookup(&lookup, read_generics);
    return found;
}

static void read_type(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    const struct node *node = parse_lone_type(arena, &lookup->c->unit->module, tokens_of(lookup));
    lookup->type = check_value_type(lookup->c, node);
}

const struct type *unit_find_type(struct arena *arena, struct unit *unit, const char *text)
{
    struct root root;
    struct lookup lookup = {start(&root, arena, unit), "type name", text};
    lookup.type = map_get(&unit->types, text, strlen(text));
    if (!lookup.type) {
        run_lookup(&lookup, read_type);
        map_put(arena, &unit->types, text, strlen(text), (void *)lookup.type);
    }
    return lookup.type;
}

void kernel_infer(const struct kernel_info *kernel, const struct actual *actuals,
                  struct generic_value *generics)
{
    infer_generics(kernel->decl, actuals, NULL, generics);
}

const struct function *kernel_instantiate(struct arena *arena, struct unit *unit,
                                          const struct kernel_info *kernel,
                                          struct generic_value *generics)
{
    struct root root;
    struct checker *c = start(&root, arena, unit);
    const struct function *function =
        instantiate(c, kernel->decl, generics, (struct location){0})->function;
    check_descendants(c, function);
    return function;
}

const struct function *function_change_rule(struct arena *arena, const struct function *function)
{
    struct unit *unit = function->origin.unit;
    const char *name = arena_format(arena, "weft_change_in_%s", function->name);
    const struct word *word = map_get(&unit->module.words, name, strlen(name));
    int count = function->origin.decl->generics.count;
    if (!function->is_library || !word || word->symbol->decl->generics.count != count)
        return NULL;
    struct generic_value *generics =
        arena_copy(arena, function->origin.generics, (size_t)count * sizeof *generics);
    struct root root;
    return instantiate(start(&root, arena, unit), word->symbol->decl, generics, function->at)
        ->function;
}

bool unit_has_function(const struct unit *unit, const char *name)
{
    const struct symbol *symbol = module_find(&unit->module, name, strlen(name));
    return symbol && symbol->kind == SYMBOL_FUNCTION && !symbol->decl->is_kernel &&
           symbol->decl->body;
}

const struct function *unit_function(struct arena *arena, struct unit *unit, const char *name,
                                     const struct type *type)
{
    if (!unit_has_function(unit, name))
        return NULL;
    const struct symbol *symbol = module_find(&unit->module, name, strlen(name));
    struct root root;
    struct generic_value generics[MAX_GENERICS] = {{type != NULL, type}};
    return instantiate(start(&root, arena, unit), symbol->decl, generics, (struct location){0})
        ->function;
}
