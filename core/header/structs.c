/* The module's types, as the host declares them. A program may have its own declaration of a
 * struct, or get one from another header, so each stands under a guard, and its layout is asserted.
 */
#include "header/writing.h"
#include "runtime/types.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char *host_scalar(struct arena *arena, enum scalar type)
{
    if (!scalar_in(type, SCALARS_INTEGER | SCALARS_HALF))
        return scalar_table[type].c_name;
    return arena_format(arena, "%sint%d_t", scalar_in(type, SCALARS_SIGNED) ? "" : "u",
                        scalar_bits(type));
}

static const char *host_name(struct arena *arena, const char *name)
{
    return is_keyword(name) ? arena_format(arena, "%s_", name) : name;
}

static const char *shape_suffix(struct arena *arena, const struct type *type, bool is_for_name)
{
    struct text text = {arena};
    for (int axis = 0; axis < type->rank; axis++)
        text_format(&text, "%s%" PRId64 "%s",
                    !is_for_name ? "["
                    : axis       ? "x"
                                 : "",
                    type->shape[axis], is_for_name ? "" : "]");
    return text_string(&text);
}

/* Pair<float, 3> becomes Pair_f32_3. */
static const char *mangled(struct writing *w, const struct type *type)
{
    struct text name = {w->arena};
    text_add(&name, type->name);
    for (const struct generic_value *g = type->generics; g < type->generics + type->generic_count;
         g++) {
        if (!g->type)
            text_format(&name, "_%s%" PRIu64, g->integer < 0 ? "minus" : "",
                        g->integer < 0 ? -(uint64_t)g->integer : (uint64_t)g->integer);
        else
            text_format(&name, "_%s%s%s", handle_element(w, type_element(g->type)),
                        g->type->rank ? "_" : "", shape_suffix(w->arena, g->type, true));
    }
    return host_name(w->arena, text_string(&name));
}

static bool is_unnamed(const struct type *type)
{
    return type->kind == TYPE_STRUCT && !strcmp(type->name, "struct");
}

static void add_members(struct writing *w, struct text *out, const struct type *type, int indent)
{
    for (const struct member *m = type->members; m < type->members + type->member_count; m++) {
        const struct type *element = type_element(m->type);
        bool is_inline = !*m->name || is_unnamed(element);
        text_format(out, "%*s%s", indent, "",
                    is_inline ? "__extension__ struct {\n" : host_type(w, element));
        if (is_inline) {
            add_members(w, out, element, indent + 4);
            text_format(out, "%*s}", indent, "");
        }
        text_format(out, "%s%s%s;\n", *m->name ? " " : "", host_name(w->arena, m->name),
                    shape_suffix(w->arena, m->type, false));
    }
}

/* An integer may be spelled in any way, as `long long` or an enum, but must not be a float. */
static void require_element(struct writing *w, struct text *out, const char *place,
                            const struct type *type)
{
    if (type->kind == TYPE_SCALAR && scalar_in(type->scalar, SCALARS_BITS | SCALARS_HALF))
        text_format(out, " && !WEFT_IS_(%s, float) && !WEFT_IS_(%s, double)", place, place);
    else
        text_format(out, " && WEFT_IS_(%s, %s)", place, host_type(w, type));
}

/* Members are found by name, so a program's own struct must have them alike and in their places. */
static void require_members(struct writing *w, struct text *out, const char *name, const char *path,
                            const struct type *type, int64_t offset)
{
    for (const struct member *m = type->members; m < type->members + type->member_count; m++) {
        if (!*m->name) {
            require_members(w, out, name, path, m->type, offset + m->offset);
            continue;
        }
        const struct type *element = type_element(m->type);
        const char *member = arena_format(w->arena, "%s%s", path, host_name(w->arena, m->name));
        text_format(out, " &&\n              offsetof(%s, %s) == %" PRId64, name, member,
                    offset + m->offset);
        int64_t size = m->type->size;
        for (int axis = 0; axis <= m->type->rank; axis++) {
            text_format(out, " && sizeof WEFT_IN_(%s, %s) == %" PRId64, name, member, size);
            if (axis == m->type->rank)
                break;
            size /= m->type->shape[axis];
            member = arena_format(w->arena, "%s[0]", member);
        }
        if (is_unnamed(element))
            require_members(w, out, name, arena_format(w->arena, "%s.", member), element,
                            offset + m->offset);
        else
            require_element(w, out, arena_format(w->arena, "WEFT_IN_(%s, %s)", name, member),
                            element);
    }
}

static void write_handles(struct writing *w, struct host_struct host)
{
    const char *name = host.name;
    text_format(
        &w->out,
        "#ifndef WEFT_HANDLES_OF_%s_\n#define WEFT_HANDLES_OF_%s_\n"
        "static inline weft_type weft_type_%s(void)\n{\n    static weft_type known;\n"
        "    return weft_embedded_type_(weft_module_%s_(), \"%s\", sizeof(%s), &known);\n}\n"
        "WEFT_HANDLES_(%s, %s, weft_type_%s())\n#endif\n\n",
        name, name, name, w->identity, host.text, name, name, name, name);
}

/* Two headers' structs of one name must be the same to the letter, so each leaves its hash. */
static void write_struct(struct writing *w, struct host_struct host)
{
    const char *name = host.name;
    struct text members = {w->arena}, required = {w->arena};
    add_members(w, &members, host.type, 4);
    require_members(w, &required, name, "", host.type, 0);
    uint64_t hash = XXH3_64bits(members.chars, members.length);
    text_format(&w->out,
                "#ifndef WEFT_HAVE_%s\n#define WEFT_HAVE_%s\n#define WEFT_HASH_OF_%s_ 0x%" PRIx64
                "u\ntypedef struct %s {\n%s} %s;\n"
                "#elif defined WEFT_HASH_OF_%s_ && WEFT_HASH_OF_%s_ != 0x%" PRIx64 "u\n"
                "#error \"another header has a different struct named %s\"\n#endif\n",
                name, name, name, hash, name, text_string(&members), name, name, name, hash, name);
    text_format(&w->out,
                "static_assert(sizeof(%s) == %" PRId64
                "%s,\n              \"%s must have the kernels' layout\");\n",
                name, host.type->size, text_string(&required), name);
    write_handles(w, host);
}

static struct host_struct *find_struct(const struct writing *w, const struct type *type)
{
    VEC_EACH (known, &w->structs)
        if (type_equal(known->type, type))
            return known;
    return NULL;
}

static const char *struct_name(struct writing *w, const struct type *type)
{
    if (is_unnamed(type) && !find_struct(w, type))
        arena_fail(
            w->arena, WEFT_ERROR_SOURCE,
            "a kernel takes a struct that has no name, which the host cannot declare; name it");
    if (!find_struct(w, type)) {
        struct host_struct host = {type, mangled(w, type),
                                   arena_format(w->arena, "%s", NAME_OF(type))};
        VEC_PUSH(w->arena, &w->structs, host);
    }
    struct host_struct host = *find_struct(w, type);
    find_struct(w, type)->is_written = true;
    if (!host.is_written)
        write_struct(w, host);
    return host.name;
}

const char *handle_element(struct writing *w, const struct type *element)
{
    return element->kind == TYPE_SCALAR ? scalar_table[element->scalar].name
                                        : struct_name(w, element);
}

/* C checks the size of an array only inside a struct. */
static const char *array_name(struct writing *w, const struct type *type)
{
    const char *element = host_type(w, type->element);
    const char *name = arena_format(w->arena, "weft_%s_array_%s", handle_element(w, type->element),
                                    shape_suffix(w->arena, type, true));
    text_format(&w->out,
                "#ifndef WEFT_HAVE_%s\n#define WEFT_HAVE_%s\n"
                "typedef struct %s {\n    %s values%s;\n} %s;\n#endif\n\n",
                name, name, name, element, shape_suffix(w->arena, type, false), name);
    return name;
}

const char *host_type(struct writing *w, const struct type *type)
{
    return type->kind == TYPE_SCALAR   ? host_scalar(w->arena, type->scalar)
           : type->kind == TYPE_STRUCT ? struct_name(w, type)
                                       : array_name(w, type);
}

struct lookup {
    const weft_module *module;
    const char *name;
    const struct type *type;
};

static void look_up(struct arena *arena, void *context)
{
    struct lookup *lookup = context;
    lookup->type = unit_find_type(arena, lookup->module->unit, lookup->name);
}

/* A struct goes by its first typedef, if it has one. A name that is only declared is passed over.
 */
void write_module_structs(struct writing *w)
{
    name_list names = unit_type_names(w->arena, w->module->unit);
    VEC_EACH (name, &names) {
        struct lookup lookup = {w->module, *name};
        if (module_try(w->module, look_up, &lookup) || lookup.type->kind != TYPE_STRUCT)
            continue;
        struct host_struct host = {lookup.type, host_name(w->arena, *name), *name};
        struct host_struct *known = find_struct(w, lookup.type);
        if (!known)
            VEC_PUSH(w->arena, &w->structs, host);
        else if (!strcmp(known->text, lookup.type->name))
            *known = host;
    }
    for (int i = 0, count = w->structs.count; i < count; i++)
        struct_name(w, w->structs.items[i].type);
}
