/* The part of a plan that turns a frame into a dispatch. */
#ifndef WEFT_IR_PLAN_RECIPE_H
#define WEFT_IR_PLAN_RECIPE_H

#include "ir/formula.h"

/* Moves a step's value, or bytes of the frame, into the argument block. */
struct argument_copy {
    int step; /* -1 for the frame */
    int frame_byte, offset, size;
};

struct plan_recipe {
    struct formula formula;
    VEC(struct argument_copy) copies;
    int guarded_steps; /* the first, which are all that the guards need */
    int group_steps[3], work_step;
};

#endif
