/* Declarations, statements and ordinary functions. */
#include "notation/print.h"

const char *declaration_text(struct printing *p, const struct variable *variable)
{
    const struct type *type = variable->type;
    struct text text = {p->arena};
    text_format(&text, "%s%s %s", type->read_only ? "const " : "",
                type_text_of(p, type->kind == TYPE_VIEW ? type->element : type),
                variable_text(p, variable));
    if (type->kind != TYPE_VIEW)
        return text_string(&text);
    text_add(&text, "[");
    for (int axis = 0; axis < type->rank; axis++)
        text_format(&text, "%s%s", axis ? ", " : "", expr_text(p, variable->extents[axis]));
    text_add(&text, "]");
    return text_string(&text);
}

const char *heading_text(struct printing *p, const struct function *function, const char *name)
{
    p->locals.count = 0;
    for (int i = 0; i < function->param_count; i++)
        declare_local(p, function->params[i]);
    for (int i = 0; i < function->extent_name_count; i++)
        declare_local(p, function->extent_names[i].variable);
    struct text text = {p->arena};
    text_format(&text, "%s(", name);
    for (int i = 0; i < function->param_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", declaration_text(p, function->params[i]));
    text_format(&text, ")%s%s%s", function->inbounds ? " @inbounds" : "",
                function->nofuse ? " @nofuse" : "", function->fastmath ? " @fastmath" : "");
    return text_string(&text);
}

/* One that can stand in the header of a `for`, without its semicolon. */
static const char *simple_text(struct printing *p, const struct stmt *stmt)
{
    struct text text = {p->arena};
    for (int i = 0; i < stmt->child_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", simple_text(p, stmt->children[i]));
    if (stmt->kind != STMT_DECLARE)
        return stmt->kind == STMT_BLOCK ? text_string(&text) : expr_text(p, stmt->value);
    const char *value = expr_text(p, stmt->value), *name = declare_local(p, stmt->variable);
    if (stmt->variable->type->kind == TYPE_VIEW)
        return arena_format(p->arena, "@view %s = %s", name, value);
    return arena_format(p->arena, "%s%s%s", declaration_text(p, stmt->variable),
                        *value ? " = " : "", value);
}

static void print_statement(struct printing *p, struct text *out, const struct stmt *stmt,
                            int indent);

static void print_items(struct printing *p, struct text *out, const struct stmt *stmt, int indent)
{
    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_SWITCH)
        print_statement(p, out, stmt, indent);
    for (int i = 0; i < stmt->child_count; i++)
        print_statement(p, out, stmt->children[i], indent);
}

static void print_braces(struct printing *p, struct text *out, const struct stmt *stmt, int indent)
{
    int scope = p->locals.count;
    while (stmt->kind == STMT_BLOCK && stmt->child_count == 1 &&
           stmt->children[0]->kind == STMT_BLOCK && stmt->children[0]->child_count != 2)
        stmt = stmt->children[0];
    text_add(out, "{\n");
    print_items(p, out, stmt, indent + 4);
    text_format(out, "%*s}", indent, "");
    p->locals.count = scope;
}

static void print_loop(struct printing *p, struct text *out, const struct stmt *first,
                       const struct stmt *loop, int indent)
{
    int scope = p->locals.count;
    text_add(out, loop->unroll ? "@unroll " : "");
    const char *start = first ? simple_text(p, first) : "", *test = expr_text(p, loop->value);
    if (loop->tests_last)
        text_add(out, "do ");
    else
        text_format(out, "for (%s; %s; %s) ", start, test,
                    loop->step ? simple_text(p, loop->step) : "");
    print_braces(p, out, loop->body, indent);
    if (loop->tests_last)
        text_format(out, " while (%s);", test);
    p->locals.count = scope;
}

static bool is_for(const struct stmt *block)
{
    return block->child_count == 2 && block->children[0]->kind == STMT_DECLARE &&
           block->children[1]->kind == STMT_LOOP && !block->children[1]->tests_last;
}

static void print_case(struct printing *p, struct text *out, const struct stmt *stmt, int indent)
{
    for (int i = 0; i < stmt->label_count; i++)
        text_format(out, "%*scase %s:\n", indent - 4, "", constant_text(p, stmt->labels[i]));
    if (stmt->is_default)
        text_format(out, "%*sdefault:\n", indent - 4, "");
    print_items(p, out, stmt->body, indent);
}

static void print_branch(struct printing *p, struct text *out, const struct stmt *stmt, int indent)
{
    text_format(out, "%s (%s) ", stmt->kind == STMT_IF ? "if" : "switch",
                expr_text(p, stmt->value));
    print_braces(p, out, stmt->kind == STMT_IF ? stmt->body : stmt, indent);
    if (!stmt->otherwise)
        return;
    text_add(out, " else ");
    print_braces(p, out, stmt->otherwise, indent);
}

static void print_statement(struct printing *p, struct text *out, const struct stmt *stmt,
                            int indent)
{
    if (stmt->kind == STMT_CASE)
        print_case(p, out, stmt, indent);
    if (stmt->kind == STMT_CASE || (stmt->kind == STMT_EXPR && stmt->value->kind == EXPR_PRINT))
        return;
    text_format(out, "%*s", indent, "");
    if (stmt->kind == STMT_BLOCK && is_for(stmt))
        print_loop(p, out, stmt->children[0], stmt->children[1], indent);
    else if (stmt->kind == STMT_BLOCK)
        print_braces(p, out, stmt, indent);
    else if (stmt->kind == STMT_LOOP)
        print_loop(p, out, NULL, stmt, indent);
    else if (stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH)
        print_branch(p, out, stmt, indent);
    else if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE)
        text_add(out, stmt->kind == STMT_BREAK ? "break;" : "continue;");
    else if (stmt->kind == STMT_RETURN)
        text_format(out, "return%s%s;", stmt->value ? " " : "", expr_text(p, stmt->value));
    else
        text_format(out, "%s;", simple_text(p, stmt));
    text_add(out, "\n");
}

void print_function(struct printing *p, struct text *out, const struct function *function)
{
    const char *heading = heading_text(p, function, function_text(p, function));
    text_format(out, "\n%s %s\n", type_text_of(p, function->result), heading);
    print_braces(p, out, function->body, 0);
    text_add(out, "\n");
}
