/* The passes for an interpreter: as few as can be, so that a mistake in one of the others shows as
 * a difference. It walks the range and follows subscripts itself. */
#include "passes/passes.h"

static void dispatch_once(struct ir_kernel *kernel)
{
    kernel->work_step =
        formula_constant(kernel->arena, &kernel->formula, constant_integer(SCALAR_I64, 1));
    for (int axis = 0; axis < 3; axis++) {
        kernel->group_size[axis] = 1;
        kernel->group_steps[axis] = kernel->work_step;
    }
}

void prepare_reference(struct ir_kernel *kernel)
{
    RUN(kernel, end_loops_on_fault);
    RUN(kernel, promote_private);
    RUN(kernel, simplify);
    check_private_memory(kernel);
    dispatch_once(kernel);
}
