/* Names, types and constants. Each thing gets a name that hides nothing that the text uses. */
#include "lang/builtin.h"
#include "notation/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_taken(const struct printing *p, const char *name, bool is_global)
{
    VEC_EACH (named, &p->globals)
        if (!strcmp(named->name, name))
            return true;
    VEC_EACH (named, &p->locals)
        if (!strcmp(named->name, name))
            return true;
    return builtin_find(name).kind || !strcmp(name, "half") || !strcmp(name, "where") ||
           (is_global && map_get(&p->local_names, name, strlen(name)));
}

static const char *new_name(struct printing *p, const char *wish, bool is_global)
{
    const char *reserved = strstr(wish, "weft_");
    if (reserved || !strncmp(wish, "WEFT_", 5))
        wish = arena_format(p->arena, "%.*s%s", reserved ? (int)(reserved - wish) : 0, wish,
                            (reserved ? reserved : wish) + 5);
    const char *name = wish = *wish && strcmp(wish, "struct") != 0 ? wish : "unnamed";
    for (int number = 2; is_taken(p, name, is_global); number++)
        name = arena_format(p->arena, "%s_%d", wish, number);
    return name;
}

const char *declare_local(struct printing *p, const struct variable *variable)
{
    const char *name = new_name(p, variable->name, false);
    VEC_PUSH(p->arena, &p->locals, (struct named){variable, name});
    map_put(p->arena, &p->local_names, name, strlen(name), p);
    return name;
}

static const char *find_name(const struct printing *p, const void *thing)
{
    VEC_EACH (named, &p->locals)
        if (named->thing == thing)
            return named->name;
    VEC_EACH (named, &p->globals)
        if (named->thing == thing)
            return named->name;
    return NULL;
}

static const char *declare_global(struct printing *p, const void *thing, const char *wish)
{
    const char *name = new_name(p, wish, true);
    VEC_PUSH(p->arena, &p->globals, (struct named){thing, name});
    return name;
}

const char *function_text(struct printing *p, const struct function *function)
{
    if (find_name(p, function))
        return find_name(p, function);
    VEC_PUSH(p->arena, &p->functions, function);
    return declare_global(p, function, function->name);
}

const char *member_text(struct printing *p, const struct type *type, int index)
{
    const char *name = type->members[index].name;
    return *name ? name : arena_format(p->arena, "unnamed_%d", index);
}

static const char *struct_text(struct printing *p, const struct type *type)
{
    if (find_name(p, type->members))
        return find_name(p, type->members);
    struct text members = {p->arena};
    for (int i = 0; i < type->member_count; i++)
        text_format(&members, "    %s %s;\n", type_text_of(p, type->members[i].type),
                    member_text(p, type, i));
    const char *name = declare_global(p, type->members, type->name);
    text_format(&p->head, "struct %s {\n%s};\n\n", name, text_string(&members));
    return name;
}

const char *type_text_of(struct printing *p, const struct type *type)
{
    if (type->kind == TYPE_VOID || type->kind == TYPE_SCALAR)
        return type->kind == TYPE_VOID ? "void" : scalar_table[type->scalar].c_name;
    if (type->kind == TYPE_STRUCT)
        return struct_text(p, type);
    struct text text = {p->arena};
    text_add(&text, type_text_of(p, type->element));
    for (int axis = 0; axis < type->rank; axis++)
        text_format(&text, "%s%" PRId64, axis ? ", " : "[", type->shape[axis]);
    text_add(&text, "]");
    return text_string(&text);
}

/* The fewest digits that read back exactly, whatever the locale's decimal point. */
static const char *float_text(struct printing *p, double value, bool is_double)
{
    if (!isfinite(value))
        return arena_format(p->arena, "%s%s", value < 0 ? "-" : "",
                            isnan(value) ? "NAN" : "INFINITY");
    const char *digits = NULL;
    for (int count = 6; !digits; count++) {
        digits = arena_format(p->arena, "%.*g", count, value);
        if ((is_double ? strtod(digits, NULL) : strtof(digits, NULL)) != value)
            digits = NULL;
    }
    size_t whole = strspn(digits, "-0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    return arena_format(p->arena, "%.*s.%s%s%s", (int)whole, digits,
                        *rest && *rest != 'e' ? "" : "0", rest, is_double ? "" : "f");
}

const char *constant_text(struct printing *p, struct constant value)
{
    enum scalar type = value.type;
    if (type == SCALAR_BOOL)
        return value.bits ? "true" : "false";
    const char *text;
    if (scalar_in(type, SCALARS_FLOAT | SCALARS_HALF))
        text = float_text(p, constant_to_double(value), type == SCALAR_F64);
    else if (type == SCALAR_U32 || type == SCALAR_U64)
        text = arena_format(p->arena, "%" PRIu64 "%s", value.bits, type == SCALAR_U64 ? "ul" : "u");
    else if (value.bits == constant_min(type).bits && scalar_bits(type) >= 32)
        text = type == SCALAR_I64 ? "LONG_MIN" : "INT_MIN";
    else
        text = arena_format(p->arena, "%" PRId64, (int64_t)value.bits);
    return scalar_bits(type) < 32
               ? arena_format(p->arena, "(%s)%s", scalar_table[type].c_name, text)
               : text;
}

/* The value at `bytes`, or for an array, its part from `axis` on. */
static void add_bytes(struct printing *p, struct text *out, const struct type *type, int axis,
                      const char *bytes)
{
    if (type->kind == TYPE_SCALAR) {
        text_add(out, constant_text(p, constant_load(type->scalar, bytes)));
        return;
    }
    int64_t count = type->rank ? type->shape[axis] : type->member_count, step = type->size;
    for (int outer = 0; type->rank && outer <= axis; outer++)
        step /= type->shape[outer];
    for (int64_t i = 0; i < count; i++) {
        text_add(out, i ? ", " : "{");
        if (!type->rank)
            add_bytes(p, out, type->members[i].type, 0, bytes + type->members[i].offset);
        else if (axis + 1 < type->rank)
            add_bytes(p, out, type, axis + 1, bytes + i * step);
        else
            add_bytes(p, out, type->element, 0, bytes + i * step);
    }
    text_add(out, "}");
}

const char *variable_text(struct printing *p, const struct variable *variable)
{
    if (find_name(p, variable))
        return find_name(p, variable);
    const char *type = type_text_of(p, variable->type);
    const char *name = declare_global(p, variable, variable->name);
    text_format(&p->head, "const %s %s = ", type, name);
    add_bytes(p, &p->head, variable->type, 0, variable->data);
    text_add(&p->head, ";\n\n");
    return name;
}
