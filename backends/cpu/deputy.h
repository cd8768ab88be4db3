/* A thread that stands in for a caller that cannot do the work itself. */
#ifndef WEFT_BACKENDS_CPU_DEPUTY_H
#define WEFT_BACKENDS_CPU_DEPUTY_H

#include "base/error.h"

#include <stdbool.h>

struct deputy;

/* Whether the calling thread has the stack that generated code may use. */
bool thread_has_stack(void);

/* Whether this process is a copy made by fork(). Its first thread may then think that it has
 * OpenMP workers, and would wait for them for ever. */
bool process_was_forked(void);

/* Runs `work` on the deputy, which is started if it is NULL, and waits. */
weft_status deputy_run(struct deputy **deputy, void (*work)(void *), void *context);
void deputy_free(struct deputy *deputy);

#endif
