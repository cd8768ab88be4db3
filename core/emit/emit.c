/* The file as a whole: types, helpers, tables, the argument block, and the kernel's function. */
#include "emit/emit.h"

#include "emit/printer.h"

#include <inttypes.h>

enum {
    VALUES_PER_LINE = 8
};

/* C has no arrays of nothing. */
static int64_t declared_count(const struct ir_array *array)
{
    return array->count ? array->count : 1;
}

static void print_table(struct printer *p, struct text *out, const struct ir_array *table)
{
    is_new(p, array_text(p, table));
    text_format(out, "%s %s %s[%" PRId64 "] = {", p->dialect->table_prefix,
                type_spelling(p, table->type, 1), array_text(p, table), declared_count(table));
    for (int64_t i = 0; i < declared_count(table); i++) {
        struct constant value = {table->type, i < table->count ? table->values[i] : 0};
        text_format(out, "%s%s,", i % VALUES_PER_LINE ? " " : "\n    ", literal_text(p, value));
    }
    text_add(out, "\n};\n");
}

static const char *fields_text(struct printer *p, const struct kernel_interface *interface)
{
    struct text out = {p->arena};
    VEC_EACH (field, &interface->fields) {
        text_format(&out, "    %s %s", type_spelling(p, field->type, 1), field_text(p, field));
        if (field->array)
            text_format(&out, "[%" PRId64 "]", field->array->count);
        text_add(&out, ";\n");
    }
    return text_string(&out);
}

static const char *number_text(struct printer *p, int64_t number)
{
    return arena_format(p->arena, "%" PRId64, number);
}

static const char *pointer_text(struct printer *p, const struct ir_array *array,
                                const struct kernel_interface *interface)
{
    int buffer = 0;
    while (interface->buffers.items[buffer] != array->param)
        buffer++;
    const char *parts[] = {array_text(p, array), arena_format(p->arena, "buffer%d", buffer),
                           number_text(p, array->byte_offset / scalar_table[array->type].size)};
    return spell_plain(p,
                       array->is_exclusive && interface->is_restricted ? "bind_exclusive" : "bind",
                       array->type, 3, parts);
}

static const char *own_array_text(struct printer *p, const struct ir_array *array)
{
    const char *parts[] = {
        array_text(p, array), number_text(p, declared_count(array)),
        number_text(p, (int64_t)p->kernel->lanes * scalar_table[array->type].size)};
    return spell_plain(p, "own_array", array->type, 3, parts);
}

static const char *local_array_text(struct printer *p, const struct ir_array *array)
{
    int lanes = VIEW_ALIGNMENT / scalar_table[array->type].size;
    struct phrase words = {"local_words_array", array->type, array->type, lanes};
    if (array->is_in_words && can_spell(p, &words)) {
        add_argument(&words, NULL, array_text(p, array));
        add_argument(&words, NULL, number_text(p, array->count / lanes));
        return spell(p, &words);
    }
    bool is_in_block = p->interface->local_block_bytes > 0;
    const char *parts[] = {
        array_text(p, array),
        number_text(p, is_in_block ? array->byte_offset : declared_count(array))};
    return spell_plain(p, is_in_block ? "bind_local" : "local_array", array->type, 2, parts);
}

static void print_declarations(struct printer *p, struct text *out)
{
    const struct kernel_interface *interface = p->interface;
    VEC_EACH (array, &interface->arrays) {
        if ((*array)->space == SPACE_TABLE)
            print_table(p, out, *array);
        if ((*array)->space == SPACE_LOCAL && p->dialect->declares_local_outside)
            text_format(out, "%s\n", local_array_text(p, *array));
    }
    p->dialect->open_kernel(out, p->kernel, interface, fields_text(p, interface));
    VEC_EACH (array, &interface->arrays) {
        if ((*array)->space == SPACE_GLOBAL)
            text_format(out, "    %s\n", pointer_text(p, *array, interface));
        if ((*array)->space == SPACE_LOCAL && !p->dialect->declares_local_outside)
            text_format(out, "    %s\n", local_array_text(p, *array));
        if ((*array)->space == SPACE_PRIVATE)
            text_format(out, "    %s\n", own_array_text(p, *array));
    }
}

/* Also lists the names that the whole file sees. */
static const char *print_file(struct arena *arena, const struct ir_kernel *kernel, name_list *names)
{
    struct printer p = {arena, kernel, kernel->target->dialect, {arena}, {arena}, {arena}};
    struct text top = {arena}, declarations = {arena};
    if (!p.dialect) {
        ir_print(&top, kernel);
        return text_string(&top);
    }
    struct kernel_interface interface = ir_interface(arena, kernel);
    p.interface = &interface;
    p.variables.arena = arena;
    p.texts = NEW_ARRAY(arena, const char *, (size_t)kernel->body->node_count);
    p.dialect->open_file(&top, kernel, &interface);
    print_declarations(&p, &declarations);
    print_body(&p);
    is_new(&p, "arguments");
    is_new(&p, interface.entry);
    *names = p.names;
    return arena_format(arena, "%s\n%s\n%s\n%s%s%s}\n", text_string(&top), text_string(&p.types),
                        text_string(&p.helpers), text_string(&declarations),
                        text_string(&p.variables), text_string(&p.body));
}

const char *emit_source(struct arena *arena, const struct ir_kernel *kernel)
{
    return print_file(arena, kernel, &(name_list){0});
}

const char *emit_source_with_suffix(struct arena *arena, const struct ir_kernel *kernel,
                                    const char *suffix)
{
    name_list names = {0};
    const char *source = print_file(arena, kernel, &names);
    struct text out = {arena};
    VEC_EACH (name, &names)
        text_format(&out, "#define %s %s%s\n", *name, *name, suffix);
    text_add(&out, source);
    VEC_EACH (name, &names)
        text_format(&out, "#undef %s\n", *name);
    return text_string(&out);
}
