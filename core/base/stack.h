/* The compiler recurses as deeply as its input nests, and the caller's thread may have little
 * stack. */
#ifndef WEFT_BASE_STACK_H
#define WEFT_BASE_STACK_H

#include "base/arena.h"

/* arena_try() on a stack of its own. `work` must call no driver, since a driver may take its stack
 * to be the thread's. */
weft_status arena_try_deep(struct arena *arena, void (*work)(struct arena *, void *),
                           void *context);

#endif
