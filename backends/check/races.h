/* Watches a launch for data races, and for reads of local memory that the group has not written.
 * The first becomes the machine's finding. */
#ifndef WEFT_BACKENDS_CHECK_RACES_H
#define WEFT_BACKENDS_CHECK_RACES_H

#include "backends/check/machine.h"

/* The machine's arrays have been found. */
struct races *races_new(struct machine *machine);

void races_begin_group(struct races *races);
void races_begin_turn(struct races *races, int item);
void races_pass_barrier(struct races *races);
/* An access by the item whose turn it is. */
void races_note(struct races *races, int origin, enum access_kind kind, const char *element);

#endif
