/* The passes for an interpreter: as few as can be, so that a mistake in one of the others shows as
 * a difference. */
#include "passes/passes.h"

void prepare_reference(struct ir_kernel *kernel)
{
    RUN(kernel, end_loops_on_fault);
    RUN(kernel, promote_private);
    RUN(kernel, flatten_accesses);
    check_private_memory(kernel);
    RUN(kernel, map_tiles);
}
