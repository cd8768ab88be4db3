/* Makes instances: one checked copy of a function or generic struct for each set of generics. A
 * function that uses its group also has one for each shape of group. A finished instance is kept
 * with its symbol. */
#include "lang/checker.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_INSTANCES = 4096,     /* of generics, made by one request */
    MAX_NOTED_MESSAGE = 1500, /* bytes, after which an error gets no more notes */
};

static int find_generic(struct checker *c, const struct decl *decl, const struct node *label)
{
    struct suggestion suggestion = {label->token->text};
    VEC_EACH (generic, &decl->generics) {
        if (!strcmp((*generic)->name, label->token->text))
            return (*generic)->index;
        suggestion_offer(&suggestion, (*generic)->name);
    }
    FAIL(c, label, "'%s' has no generic named '%s'%s", decl->token->text, label->token->text,
         suggestion_text(c->arena, &suggestion));
}

static struct generic_value check_generic_value(struct checker *c, const struct symbol *generic,
                                                const struct node *node)
{
    bool is_type = generic->kind == SYMBOL_GENERIC_TYPE;
    if (node->kind == NODE_NAME && !node->symbol && !builtin_find(node->token->text).kind)
        fail_undeclared(c, node);
    if (is_type != node_is_type(node))
        FAIL(c, node, "the generic '%s' is %s", generic->name,
             is_type ? "a type, such as 'float', not a value" : "an integer, not a type");
    if (is_type)
        return (struct generic_value){true, check_value_type(c, node)};
    return (struct generic_value){
        true, NULL, (int64_t)check_integer_constant(c, node, "a generic's value").bits};
}

void check_generic_arguments(struct checker *c, const struct decl *decl, const struct node *name,
                             struct generic_value *values)
{
    for (int i = 0; i < name->count; i++) {
        const struct node *node = name->children[i];
        int index = i;
        if (node->kind == NODE_LABELLED) {
            index = find_generic(c, decl, node);
            node = node->children[0];
        }
        if (index >= decl->generics.count)
            FAIL(c, node, "too many generic arguments: '%s' takes %d", decl->token->text,
                 decl->generics.count);
        if (values[index].is_set)
            FAIL(c, node, "the generic '%s' is given twice", decl->generics.items[index]->name);
        values[index] = check_generic_value(c, decl->generics.items[index], node);
    }
}

/* The mistake is the caller's: in the source, or in a launch. */
static _Noreturn void fail_use(struct checker *c, struct location use, const char *message)
{
    if (use.source)
        fail_at(c->arena, use, "%s: %s", c->decl->token->text, message);
    arena_fail(c->arena, WEFT_ERROR_ARGUMENT, "%s: %s", c->decl->token->text, message);
}

static void bind_integer(struct checker *c, const struct symbol *generic, int64_t value,
                         struct location use)
{
    const struct type *type = check_type(c, generic->type);
    if (type->kind != TYPE_SCALAR || !scalar_in(type->scalar, SCALARS_BITS))
        FAIL(c, generic->type,
             "a generic is a type or an integer, not %s; pass '%s' as a parameter",
             type_text(c, type), generic->name);
    struct constant constant = constant_from_bits(type->scalar, (uint64_t)value);
    if (constant.bits != (uint64_t)value)
        fail_use(c, use,
                 arena_format(c->arena, "the generic %s = %" PRId64 " does not fit its type, %s",
                              generic->name, value, type_text(c, type)));
    binding_slot(c, generic)->constant = &expr_constant(c, generic->token->at, constant)->expr;
}

static void bind_generic(struct checker *c, const struct symbol *generic,
                         struct generic_value *value, struct location use)
{
    bool is_type = generic->kind == SYMBOL_GENERIC_TYPE;
    if (!value->is_set && generic->value)
        *value = check_generic_value(c, generic, generic->value);
    if (!value->is_set || is_type != (value->type != NULL))
        fail_use(c, use,
                 arena_format(c->arena,
                              "cannot infer the generic '%s'%s; give it, as in '%s<%s = %s>'",
                              generic->name,
                              is_type || !use.source ? "" : " from what is known at compile time",
                              c->decl->token->text, generic->name, is_type ? "float" : "4"));
    if (is_type)
        binding_slot(c, generic)->type = value->type;
    else
        bind_integer(c, generic, value->integer, use);
}

static const struct instance *find(struct checker *c, const struct decl *decl,
                                   const struct generic_value *values, bool needs_body)
{
    for (const struct instance *it = binding_slot(c, decl->symbol)->instances; it; it = it->next)
        if ((!needs_body || it->function->body) &&
            generic_values_equal(it->given, values, decl->generics.count) &&
            (!it->uses_group || decl->is_kernel || groups_equal(it->kernel, c->kernel)))
            return it;
    return NULL;
}

void fail_recursion(struct checker *c, struct location use, const struct decl *through)
{
    fail_at(c->arena, use,
            "Weft has no recursion, but '%s' calls itself%s; write a loop, with a local array as "
            "its stack if it needs one",
            c->decl->token->text,
            through ? arena_format(c->arena, " through '%s'", through->token->text) : "");
}

static void reject_recursion(struct checker *c, struct location use)
{
    const struct decl *decl = c->decl;
    const struct checker *first = c->caller;
    while (first && !(first->decl == decl && first->generics &&
                      generic_values_equal(first->generics, c->generics, decl->generics.count)))
        first = first->caller;
    if (!first)
        return;
    if (decl->symbol->kind == SYMBOL_STRUCT)
        fail_at(c->arena, use, "'%s' cannot contain itself; link items by an index instead",
                decl->token->text);
    fail_recursion(c, use, first == c->caller ? NULL : c->caller->decl);
}

static const char *instance_name(struct checker *c)
{
    const struct decl *decl = c->decl;
    struct text name = {c->arena};
    text_format(&name, "%s<", decl->token->text);
    for (int i = 0; i < decl->generics.count; i++) {
        text_format(&name, "%s%s = ", i ? ", " : "", decl->generics.items[i]->name);
        if (c->generics[i].type)
            text_add(&name, type_text(c, c->generics[i].type));
        else
            text_format(&name, "%" PRId64, c->generics[i].integer);
    }
    text_add(&name, ">");
    return text_string(&name);
}

/* The words of the error just recorded, without its place, if that is in `source`; else NULL. */
static const char *error_within(struct arena *arena, const struct source *source)
{
    static const char mark[] = ": error: ";
    const char *message = error_message(), *words = strstr(message, mark);
    if (!words || strncmp(message, source->name, strlen(source->name)) != 0)
        return NULL;
    words += strlen(mark);
    return arena_string(arena, words, strcspn(words, "\n"));
}

/* What goes wrong in a library's own text is due to the generics that it was given. So the error
 * moves out, call by call, until it stands at the user's. */
static void blame_caller(struct checker *c, struct location use)
{
    const char *reason = error_within(c->arena, c->decl->token->at.source);
    if (!reason)
        return;
    if (c->caller->decl && c->caller->decl->symbol->is_library)
        fail_at(c->arena, use, "%s", reason);
    fail_at(c->arena, use, "%s: %s", instance_name(c), reason);
}

/* Says which instance the error just recorded is in, and leaves. */
static _Noreturn void fail_in_instance(struct checker *c, struct location use)
{
    const struct decl *decl = c->decl;
    if (!decl->generics.count || c->request->gave_up || error_status() != WEFT_ERROR_SOURCE ||
        strlen(error_message()) > MAX_NOTED_MESSAGE)
        arena_leave(c->arena);
    if (decl->symbol->is_library && use.source)
        blame_caller(c, use);
    const char *note =
        arena_format(c->arena, "in %s%s", instance_name(c), use.source ? ", used here" : "");
    struct text out = {c->arena};
    text_format(&out, "%s\n", error_message());
    diagnostic_add(&out, use.source ? use : decl->token->at, "note", note);
    arena_fail(c->arena, WEFT_ERROR_SOURCE, "%s", text_string(&out));
}

struct making {
    struct checker *c;
    bool needs_body;
    struct instance instance;
};

static void make(struct arena *arena, void *context)
{
    (void)arena;
    struct making *making = context;
    struct checker *c = making->c;
    if (c->decl->symbol->kind == SYMBOL_STRUCT) {
        making->instance.type = check_struct(c, c->decl);
        return;
    }
    check_signature(c);
    if (making->needs_body)
        check_body(c);
    making->instance.function = c->function;
    making->instance.depth = c->deepest + COST_INSTANCE;
}

static const struct instance *keep(struct checker *c, struct instance instance)
{
    struct binding *binding = binding_slot(c, c->decl->symbol);
    instance.uses_group |= c->uses_group;
    instance.kernel = c->caller->kernel;
    instance.next = binding->instances;
    return binding->instances = arena_copy(c->arena, &instance, sizeof instance);
}

static const struct instance *make_instance(struct checker *c, bool needs_body, struct location use)
{
    if (needs_body || c->decl->symbol->kind == SYMBOL_STRUCT)
        reject_recursion(c, use);
    if (c->decl->generics.count && ++c->request->instance_count > MAX_INSTANCES)
        fail_at(c->arena, use, "too many instances of generics: the limit is %d", MAX_INSTANCES);
    struct making making = {c, needs_body, {c->generics, c->generics}};
    if (arena_try(c->arena, make, &making) || c->request->gave_up)
        fail_in_instance(c, use);
    return keep(c, making.instance);
}

/* Fills in the defaults, and also keeps the instance under the values as they were given. */
static const struct instance *complete(struct checker *caller, const struct decl *decl,
                                       const struct generic_value *given, bool needs_body,
                                       struct location use)
{
    int count = decl->generics.count;
    struct generic_value *values = arena_copy(caller->arena, given, (size_t)count * sizeof *given);
    struct checker c = checker_for(caller, decl);
    checker_enter(&c, use, COST_INSTANCE);
    for (int i = 0; i < count; i++)
        bind_generic(&c, decl->generics.items[i], &values[i], use);
    c.generics = values;
    const struct instance *instance = find(&c, decl, values, needs_body);
    if (!instance)
        instance = make_instance(&c, needs_body, use);
    checker_leave(&c, COST_INSTANCE);
    if (generic_values_equal(given, values, count))
        return instance;
    struct instance alias = *instance;
    alias.given = arena_copy(c.arena, given, (size_t)count * sizeof *given);
    return keep(&c, alias);
}

const struct instance *instantiate(struct checker *c, const struct decl *decl,
                                   struct generic_value *values, struct location use)
{
    int count = decl->generics.count;
    bool needs_body = decl->symbol->kind == SYMBOL_FUNCTION && !is_dead(c);
    const struct instance *instance = find(c, decl, values, needs_body);
    if (!instance)
        instance = complete(c, decl, values, needs_body, use);
    for (int i = 0; i < count; i++)
        values[i] = instance->values[i];
    c->uses_group |= instance->uses_group && !decl->is_kernel;
    return instance;
}
