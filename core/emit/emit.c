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
    text_format(out, "%s %s %s[%" PRId64 "] = {", p->dialect->table_prefix,
                type_spelling(p, table->type, 1), array_text(p, table), declared_count(table));
    for (int64_t i = 0; i < declared_count(table); i++) {
        struct constant value = {table->type, i < table->count ? table->values[i] : 0};
        text_format(out, "%s%s,", i % VALUES_PER_LINE ? " " : "\n    ", literal_text(p, value));
    }
    text_add(out, "\n};\n");
}

static void print_argument_block(struct printer *p, struct text *out,
                                 const struct kernel_interface *interface)
{
    text_add(out, "struct __attribute__((aligned(8))) arguments {\n");
    VEC_EACH (field, &interface->fields) {
        text_format(out, "    %s %s", type_spelling(p, field->type, 1), field_text(p, field));
        if (field->array)
            text_format(out, "[%" PRId64 "]", field->array->count);
        text_add(out, ";\n");
    }
    text_add(out, "};\n");
}

static void print_pointer(struct printer *p, struct text *out, const struct ir_array *array,
                          const struct kernel_interface *interface)
{
    int buffer = 0;
    while (interface->buffers.items[buffer] != array->param)
        buffer++;
    const char *type = arena_format(p->arena, "%s%s *", array->is_immutable ? "const " : "",
                                    type_spelling(p, array->type, 1));
    text_format(out, "    %s%s%s = (%s)buffer%d", type, array->is_exclusive ? "__restrict__ " : "",
                array_text(p, array), type, buffer);
    if (array->byte_offset)
        text_format(out, " + %" PRId64, array->byte_offset / scalar_table[array->type].size);
    text_add(out, ";\n");
}

static void print_declarations(struct printer *p, struct text *out)
{
    struct kernel_interface interface = ir_interface(p->arena, p->kernel);
    VEC_EACH (array, &interface.arrays)
        if ((*array)->space == SPACE_TABLE)
            print_table(p, out, *array);
    if (interface.argument_bytes)
        print_argument_block(p, out, &interface);
    text_add(out, "\n");
    p->dialect->open_kernel(out, p->kernel, &interface);
    VEC_EACH (array, &interface.arrays) {
        if ((*array)->space == SPACE_GLOBAL)
            print_pointer(p, out, *array, &interface);
        if ((*array)->space == SPACE_PRIVATE)
            text_format(out, "    %s %s[%" PRId64 "] __attribute__((aligned(%d)));\n",
                        type_spelling(p, (*array)->type, 1), array_text(p, *array),
                        declared_count(*array),
                        p->kernel->lanes * scalar_table[(*array)->type].size);
    }
}

const char *emit_source(struct arena *arena, const struct ir_kernel *kernel)
{
    struct printer p = {arena, kernel, kernel->target->dialect, {arena}, {arena}, {arena}};
    p.texts = NEW_ARRAY(arena, const char *, (size_t)kernel->body->node_count);
    struct text declarations = {arena};
    print_declarations(&p, &declarations);
    print_body(&p);
    return arena_format(arena, "%s\n%s\n%s\n%s%s}\n", p.dialect->preamble, text_string(&p.types),
                        text_string(&p.helpers), text_string(&declarations), text_string(&p.body));
}
