#ifndef WEFT_PASSES_PROMOTE_H
#define WEFT_PASSES_PROMOTE_H

#include "passes/passes.h"

enum {
    MAX_PROMOTED_ELEMENTS = 256
};

/* Whether the array becomes values once all its subscripts are constant. */
bool can_promote(const struct ir_array *array);

#endif
