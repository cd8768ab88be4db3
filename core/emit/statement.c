/* Statements. A slot of an `if` or a loop is a variable. A value with no name of the user's and one
 * use nearby is written inside that use. */
#include "emit/printer.h"

#include <string.h>

enum {
    DEEPEST_EXPRESSION = 4,
    DEEPEST_INDENT = 24,
    DEEPEST_BRANCH = 64 /* in braces, where those are limited; loops add more */
};

/* A path that is too long keeps its end. */
static void print_file_name(struct printer *p, struct text *out, const char *path)
{
    size_t length = strlen(path), longest = p->dialect->longest_file_name;
    size_t kept = longest && length > longest ? longest : length;
    char *name = arena_string(p->arena, path + length - kept, kept);
    for (char *quote = name; p->dialect->names_have_no_quotes && (quote = strchr(quote, '"'));)
        *quote = '\'';
    text_add_quoted(out, name, kept);
}

void print_line_mark(struct printer *p, struct text *out, struct location at, bool names_file)
{
    text_format(out, "#line %u", at.line);
    if (names_file) {
        text_add(out, " ");
        print_file_name(p, out, at.source->name);
    }
    text_add(out, "\n");
}

static void move_to(struct printer *p, struct location at)
{
    if (!at.source || (at.source == p->next_line.source && at.line == p->next_line.line))
        return;
    print_line_mark(p, &p->body, at, at.source != p->next_line.source);
    p->next_line = at;
}

PRINTF_LIKE(2, 3) static void print_line(struct printer *p, const char *format, ...)
{
    text_format(&p->body, "%*s", 4 * (p->indent < DEEPEST_INDENT ? p->indent : DEEPEST_INDENT), "");
    va_list args;
    va_start(args, format);
    text_format_v(&p->body, format, args);
    va_end(args);
    text_add(&p->body, "\n");
    p->next_line.line++;
}

/* What stands before the `=` of a variable's first value. */
static const char *introduce(struct printer *p, const char *qualifier, const struct ir_node *value)
{
    const char *type = type_spelling(p, value->type, value->lanes), *name = value_text(p, value);
    if (!p->declares_early)
        return arena_format(p->arena, "%s%s %s", qualifier, type, name);
    text_format(&p->variables, "    %s %s;\n", type, name);
    return name;
}

static void declare(struct printer *p, const char *qualifier, const struct ir_node *value,
                    const char *first)
{
    print_line(p, "%s = %s;", introduce(p, qualifier, value), first);
}

static bool needs_assigning(const struct ir_node *variable, const struct ir_node *value)
{
    return value != variable && value->kind != IR_UNDEFINED;
}

/* All at once: a value that is itself one of the variables is saved first. */
static void assign_slots(struct printer *p, struct ir_node *const *variables,
                         struct ir_node *const *values, int count)
{
    const char **texts = NEW_ARRAY(p->arena, const char *, (size_t)count);
    for (int slot = 0; slot < count; slot++) {
        const struct ir_node *value = values[slot];
        texts[slot] = needs_assigning(variables[slot], value) ? value_text(p, value) : NULL;
        if (!texts[slot] || value->kind != IR_PARAM || value->owner != variables[slot]->owner)
            continue;
        const char *saved = arena_format(p->arena, "%s_next", value_text(p, variables[slot]));
        print_line(p, "const %s %s = %s;", type_spelling(p, value->type, value->lanes), saved,
                   texts[slot]);
        texts[slot] = saved;
    }
    for (int slot = 0; slot < count; slot++)
        if (texts[slot])
            print_line(p, "%s = %s;", value_text(p, variables[slot]), texts[slot]);
}

static void print_block(struct printer *p, const struct ir_block *block);

static void print_region(struct printer *p, const struct ir_block *region,
                         struct ir_node *const *variables)
{
    p->indent++;
    print_block(p, region);
    assign_slots(p, variables, region->yields, region->owner->control->slot_count);
    p->indent--;
}

static bool is_empty(const struct ir_block *region)
{
    for (int slot = 0; slot < region->owner->control->slot_count; slot++)
        if (region->yields[slot]->kind != IR_UNDEFINED)
            return false;
    return !region->first;
}

static bool is_flat(const struct printer *p, const struct ir_node *node)
{
    return p->dialect->deep_branches != DEEP_BY_BRACES && node->kind == IR_IF &&
           node->block->depth >= DEEPEST_BRANCH;
}

static void print_if_by_goto(struct printer *p, const struct ir_node *node, const char *condition)
{
    print_line(p, "if (!(%s)) goto else_%d;", condition, node->id);
    print_region(p, &node->control->regions[0], node->control->results);
    print_line(p, "goto end_%d; else_%d:;", node->id, node->id);
    print_region(p, &node->control->regions[1], node->control->results);
    print_line(p, "end_%d:;", node->id);
}

/* Its pieces, and those of the branches in it, follow one another. Each runs unless `skipping`
 * holds the number of an `if` that is passing over it. */
static void print_if_by_flag(struct printer *p, const struct ir_node *node, const char *condition)
{
    static const char resume[] = "if (skipping == 0) {";
    bool is_outermost = !is_flat(p, node->block->owner);
    int id = node->id + 1;
    print_line(p, "if (!(%s)) skipping = %d;", condition, id);
    print_line(p, "%s%s", is_outermost ? "" : "} ", resume);
    print_region(p, &node->control->regions[0], node->control->results);
    if (!is_empty(&node->control->regions[1])) {
        print_line(p, "} if (skipping == 0 || skipping == %d) skipping ^= %d;", id, id);
        print_line(p, "%s", resume);
        print_region(p, &node->control->regions[1], node->control->results);
    }
    print_line(p, "} if (skipping == %d) skipping = 0;", id);
    if (!is_outermost)
        print_line(p, "%s", resume);
}

static void print_if(struct printer *p, const struct ir_node *node)
{
    const struct ir_control *control = node->control;
    for (int slot = 0; slot < control->slot_count; slot++)
        declare(p, "", control->results[slot], zero_text(p, control->results[slot]));
    const char *condition = value_text(p, node->operands[0]);
    if (is_flat(p, node)) {
        (p->dialect->deep_branches == DEEP_BY_GOTO ? print_if_by_goto
                                                   : print_if_by_flag)(p, node, condition);
        return;
    }
    print_line(p, control->is_rare ? "%sif (weft_rarely(%s)) {" : "%sif (%s) {",
               p->dialect->branch_hint ? p->dialect->branch_hint : "", condition);
    print_region(p, &control->regions[0], control->results);
    if (!is_empty(&control->regions[1])) {
        print_line(p, "} else {");
        print_region(p, &control->regions[1], control->results);
    }
    print_line(p, "}");
}

static void print_suspension(struct printer *p, const struct ir_node *node)
{
    print_line(p, "resume = %d; goto wait; case %d:;", node->id, node->id);
}

static bool has_nested_barrier(const struct ir_block *block)
{
    IR_WALK (node, block)
        if (node->kind == IR_BARRIER && node->block != block)
            return true;
    return false;
}

static bool has_only_nested_barriers(const struct ir_block *block)
{
    IR_EACH (node, block)
        if (node->kind == IR_BARRIER)
            return false;
    return has_nested_barrier(block);
}

static void print_loop(struct printer *p, const struct ir_node *loop)
{
    const struct ir_control *control = loop->control;
    for (int slot = 0; slot < control->slot_count; slot++) {
        declare(p, "", control->params[slot], value_text(p, loop->operands[slot]));
        p->texts[control->results[slot]->id] = value_text(p, control->params[slot]);
    }
    if (control->wants_unroll && control->counter && p->dialect->unroll_hint)
        print_line(p, "%s", p->dialect->unroll_hint);
    if (control->counter) {
        struct ir_node **range = ir_loop_range(loop);
        const char *counter = value_text(p, control->counter);
        print_line(p, "for (%s = %s; %s < %s; %s += %s) {", introduce(p, "", control->counter),
                   value_text(p, range[0]), counter, operand_text(p, range[1]), counter,
                   value_text(p, range[2]));
    } else {
        print_line(p, "for (;;) {");
    }
    /* If a trip could pass no barrier, this would be a loop with several entries. */
    if (p->has_one_barrier && has_only_nested_barriers(ir_loop_body(loop)))
        print_suspension(p, loop);
    print_region(p, ir_loop_body(loop), control->params);
    print_line(p, "}");
}

static void print_exit(struct printer *p, const struct ir_node *exit)
{
    const struct ir_control *control = exit->block->owner->control;
    print_line(p, "if (%s) {", value_text(p, exit->operands[0]));
    p->indent++;
    assign_slots(p, control->params, exit->operands + 1, control->slot_count);
    print_line(p, "break;");
    p->indent--;
    print_line(p, "}");
}

static void print_local_atomic(struct printer *p, const struct ir_node *atomic)
{
    if (atomic->order == ORDER_RELEASE || atomic->order == ORDER_ACQ_REL)
        print_line(p, "%s;", spell_plain(p, "fence", atomic->type, 0, NULL));
    declare(p, "const ", atomic, node_text(p, atomic));
    if (atomic->order == ORDER_ACQUIRE || atomic->order == ORDER_ACQ_REL)
        print_line(p, "%s;", spell_plain(p, "fence", atomic->type, 0, NULL));
}

static void print_block(struct printer *p, const struct ir_block *block)
{
    IR_EACH (node, block) {
        if (p->is_inlined[node->id] || node->kind == IR_OUTPUT) {
            p->texts[node->id] = node_text(p, node);
            continue;
        }
        if (node->kind == IR_DECLARE)
            continue;
        move_to(p, node->at);
        if (node->kind == IR_IF)
            print_if(p, node);
        else if (node->kind == IR_LOOP)
            print_loop(p, node);
        else if (node->kind == IR_EXIT)
            print_exit(p, node);
        else if (node->kind == IR_ATOMIC && node->array->space == SPACE_LOCAL)
            print_local_atomic(p, node);
        else if (node->kind == IR_BARRIER && p->has_one_barrier)
            print_suspension(p, node);
        else if (node->kind == IR_STORE || node->kind == IR_PREFETCH || node->kind == IR_BARRIER ||
                 node->kind == IR_INSTRUCTION)
            print_line(p, "%s;", node_text(p, node));
        else
            declare(p, "const ", node, node_text(p, node));
    }
}

/* A loop's range is read on every trip, and an exit's values while its variables change. */
static int inlinable_operands(const struct ir_node *user)
{
    if (user->kind == IR_LOOP)
        return user->control->slot_count;
    return user->kind == IR_EXIT ? 1 : user->operand_count;
}

static const bool *find_inlined(struct printer *p)
{
    const struct ir_body *body = p->kernel->body;
    const int *uses = ir_count_uses(p->arena, body);
    bool *is_inlined = NEW_ARRAY(p->arena, bool, (size_t)body->node_count);
    int *depths = NEW_ARRAY(p->arena, int, (size_t)body->node_count);
    IR_WALK (user, &body->root) {
        for (int i = 0; i < inlinable_operands(user); i++) {
            const struct ir_node *value = user->operands[i];
            if (value->kind < IR_OP || !ir_is_pure(value) || value->name || uses[value->id] != 1 ||
                value->block != user->block || depths[value->id] == DEEPEST_EXPRESSION)
                continue;
            is_inlined[value->id] = true;
            if (depths[value->id] >= depths[user->id])
                depths[user->id] = depths[value->id] + 1;
        }
    }
    return is_inlined;
}

/* The body as a coroutine. Each of its barriers jumps to the one that ends this loop, and the next
 * trip resumes behind it. So every variable is declared outside. */
static void print_around_one_barrier(struct printer *p)
{
    enum {
        START = -1,
        END = -2
    };
    print_line(p, "int resume = %d;", START);
    print_line(p, "do {");
    print_line(p, "switch (resume) { case %d:;", START);
    p->indent++;
    print_block(p, &p->kernel->body->root);
    print_line(p, "resume = %d;", END);
    p->indent--;
    print_line(p, "}");
    print_line(p, "wait: %s;", spell_plain(p, "global_barrier", SCALAR_U32, 0, NULL));
    print_line(p, "} while (resume != %d);", END);
}

void print_body(struct printer *p)
{
    p->is_inlined = find_inlined(p);
    p->indent = 1;
    p->has_one_barrier =
        p->dialect->needs_one_barrier && has_nested_barrier(&p->kernel->body->root);
    bool has_flag =
        p->dialect->deep_branches == DEEP_BY_FLAG && p->kernel->body->depth > DEEPEST_BRANCH;
    p->declares_early = p->has_one_barrier || has_flag;
    if (has_flag)
        text_add(&p->variables, "    int skipping = 0;\n");
    if (p->has_one_barrier)
        print_around_one_barrier(p);
    else
        print_block(p, &p->kernel->body->root);
}
