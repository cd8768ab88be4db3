/* Stages loads that run down a tile's rows while its threads stand side by side along the columns,
 * as in a transpose. The group loads the tile with its threads the other way round. */
#include "passes/panel.h"
#include "passes/tilings.h"

struct stager {
    struct rewriter rw;
    struct survey survey;
    struct group_tile tile;
};

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct stager *s = rw->pass;
    struct ir_builder *b = rw->b;
    if (!is_crosswise(&s->survey, node))
        return place_item(rw, &s->tile.placement, node);
    struct panel panel = {node, .grain = ROWS, .run = 1};
    for (enum side side = ROWS; side < SIDES; side++) {
        panel.variables[side] = s->survey.coordinates[side];
        panel.extents[side] = b->kernel->tiling.threads[side] * b->kernel->tiling.copies[side];
    }
    panel_allocate(b, &panel, node->array->name, 1, 1);
    panel_fetch(rw, &panel, s->tile.firsts);
    panel_put(b, &panel, 0);
    ir_barrier(b, false);
    remark(b->kernel, node->at,
           "%s is read against the grain, so each tile of it is staged in local memory",
           node->array->name);
    return rewrite_as(rw, node,
                      panel_read(b, &panel, 0, s->tile.items[ROWS], s->tile.items[COLUMNS]));
}

bool stage_crosswise(struct ir_kernel *kernel)
{
    struct stager s = {.survey = survey_kernel(kernel)};
    int bytes = 0;
    IR_EACH (node, &kernel->body->root)
        bytes += is_crosswise(&s.survey, node) ? scalar_table[word_for(node->type)].size : 0;
    if (!bytes || !can_tile(&s.survey) || !choose_crosswise_tiling(&s.survey, bytes))
        return false;
    rewriter_start(&s.rw, kernel, visit, &s);
    s.tile = cut_into_groups(s.rw.b, s.survey.repetition, 1);
    rewrite_block(&s.rw, &s.rw.old->root);
    rewriter_finish(&s.rw);
    return true;
}
