/* What `weft explain` is told. Passes remark on what they do; the rest is read off the body. All of
 * these do nothing unless the kernel `wants_remarks`. */
#ifndef WEFT_PASSES_REMARKS_H
#define WEFT_PASSES_REMARKS_H

#include "ir/ir.h"
#include "passes/pipeline.h"

void remark(struct ir_kernel *kernel, struct location at, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Before tiling: what rules some rewrites out. */
void remark_on_obstacles(struct ir_kernel *kernel);
/* For a widened body that has lost to scalar code. */
void remark_on_gathers(struct ir_kernel *kernel, const struct ir_body *widened);
/* After scheduling: the tile's shape, how buffers are accessed, and the checks that remain. */
void remark_on_result(struct ir_kernel *kernel, enum optimization optimization);
/* One line for each remark, as "file:line: text", in the order of the source. */
const char *remarks_text(struct arena *arena, const struct ir_kernel *kernel);

#endif
