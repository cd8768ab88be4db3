/* A plan as text, for code that `weft header` writes into the user's program. That program may meet
 * any later release, so this is a stored format. With it are stored the layouts of a frame and of
 * the log, and the names of the operations. */
#ifndef WEFT_IR_PLAN_TEXT_H
#define WEFT_IR_PLAN_TEXT_H

#include "ir/plan.h"

struct stored_plan {
    struct facts facts; /* that it was made for */
    struct plan plan;
};

const char *plan_to_text(struct arena *arena, const struct stored_plan *stored);
struct stored_plan *plan_from_text(struct arena *arena, const char *text);

#endif
