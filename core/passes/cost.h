/* A rough price for running a body on a CPU, in simple scalar instructions. */
#ifndef WEFT_PASSES_COST_H
#define WEFT_PASSES_COST_H

#include "ir/ir.h"

/* Of the node itself, without its regions. */
int node_cost(const struct ir_kernel *kernel, const struct ir_node *node);
/* Of one run of the whole body, with a guess for the length of its loops. */
double body_cost(const struct ir_kernel *kernel);
/* Whether the node's vectors take more than one register each. */
bool is_overwide(const struct ir_kernel *kernel, const struct ir_node *node);

#endif
