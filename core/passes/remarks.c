#include "passes/remarks.h"

#include "passes/tile.h"

#include <string.h>

void remark(struct ir_kernel *kernel, struct location at, const char *format, ...)
{
    if (!kernel->wants_remarks)
        return;
    struct text text = {kernel->arena};
    va_list args;
    va_start(args, format);
    text_format_v(&text, format, args);
    va_end(args);
    VEC_EACH (known, &kernel->remarks)
        if (known->at.source == at.source && known->at.line == at.line &&
            !strcmp(known->text, text_string(&text)))
            return;
    VEC_PUSH(kernel->arena, &kernel->remarks, (struct remark){at, text_string(&text)});
}

static void remark_on_obstacle(struct ir_kernel *kernel, const struct ir_node *node)
{
    const char *what = node->kind == IR_ATOMIC ? "an atomic"
                       : node->kind == IR_PRINT
                           ? "printf"
                           : "an array of the item's own with a variable index";
    remark(kernel, node->at, "%s keeps items from being jammed into one body", what);
}

void remark_on_obstacles(struct ir_kernel *kernel)
{
    if (!kernel->wants_remarks)
        return;
    struct survey s = survey_kernel(kernel);
    if (!kernel->facts.is_disjoint)
        remark(kernel, kernel->function->at,
               "a writable argument overlaps another, so no load is shared, staged or packed");
    if (s.obstacle)
        remark_on_obstacle(kernel, s.obstacle);
    else if (s.unrepeatable)
        remark(kernel, s.unrepeatable->at,
               "this depends on memory that the kernel also writes, so tiles cannot span several "
               "rows");
    if (s.own_loop)
        remark(
            kernel, s.own_loop->at,
            "items may run this loop differently, so its loads are not shared, staged or packed");
}

static bool is_earlier(const struct remark *a, const struct remark *b, const struct source *own)
{
    if (a->at.source == b->at.source)
        return a->at.line < b->at.line;
    return a->at.source == own ||
           (b->at.source != own && strcmp(a->at.source->name, b->at.source->name) < 0);
}

const char *remarks_text(struct arena *arena, const struct ir_kernel *kernel)
{
    int count = kernel->remarks.count;
    struct remark *sorted = NEW_ARRAY(arena, struct remark, (size_t)count);
    for (int i = 0; i < count; i++) {
        struct remark next = kernel->remarks.items[i];
        next.at = next.at.source ? next.at : kernel->function->at;
        int at = i;
        for (; at > 0 && is_earlier(&next, &sorted[at - 1], kernel->function->at.source); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }
    struct text out = {arena};
    for (const struct remark *r = sorted; r < sorted + count; r++)
        text_format(&out, "%s:%u: %s\n", r->at.source->name, r->at.line, r->text);
    return text_string(&out);
}
