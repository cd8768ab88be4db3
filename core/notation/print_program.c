/* A program as an @einsum function, followed by the functions that it calls. */
#include "notation/print.h"

static void print_equation(struct printing *p, struct notation *n, struct text *out,
                           const struct equation *e)
{
    int scope = p->locals.count;
    VEC_EACH (index, &e->indexes)
        declare_local(p, index->variable);
    p->equation = e;
    text_format(out, "    %s %s %s", expr_text(p, e->target), e->adds ? "+=" : "=", right_text(p));
    bool has_range = false;
    VEC_EACH (index, &e->indexes) {
        if (range_is_implied(n, e, index))
            continue;
        text_format(out, index->lo->kind == EXPR_CONDITIONAL ? "%s%s = (%s):%s" : "%s%s = %s:%s",
                    has_range ? ", " : " @over(", variable_text(p, index->variable),
                    expr_text(p, index->lo), expr_text(p, index->hi));
        has_range = true;
    }
    text_add(out, has_range ? ");\n" : ";\n");
    p->equation = NULL;
    p->locals.count = scope;
}

const char *program_text(struct arena *arena, const struct program *program)
{
    struct notation n = *program->notation;
    struct function function = *n.function;
    struct printing p = {arena, {arena}};
    n.arena = arena;
    VEC_EACH (e, &n.equations) {
        function.nofuse |= e->must_repeat;
        function.fastmath &= !e->must_repeat;
    }
    struct text out = {arena};
    text_format(&out, "@einsum void %s\n{\n", heading_text(&p, &function, function.name));
    VEC_EACH (wanted, &n.requirements)
        text_format(&out, "    // Assumes that %s %s %s.\n", expr_text(&p, wanted->size),
                    wanted->other ? "==" : ">", wanted->other ? expr_text(&p, wanted->other) : "0");
    VEC_PUSH(arena, &p.globals, (struct named){n.function, function.name});
    VEC_EACH (array, &program->arrays) {
        declare_local(&p, array->variable);
        text_format(&out, "    %s;\n", declaration_text(&p, array->variable));
    }
    VEC_EACH (e, &n.equations)
        print_equation(&p, &n, &out, e);
    text_add(&out, "}\n");
    for (int i = 0; i < p.functions.count; i++)
        print_function(&p, &out, p.functions.items[i]);
    return arena_format(arena, "%s%s%s", p.needs_linalg ? "#include <weft/linalg.weft>\n\n" : "",
                        text_string(&p.head), text_string(&out));
}
