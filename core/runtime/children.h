/* Runs what a kernel has launched, a generation at a time (see ir/family.h). */
#ifndef WEFT_RUNTIME_CHILDREN_H
#define WEFT_RUNTIME_CHILDREN_H

#include "runtime/command.h"

/* Under the stream's lock, just after `first` was sent. Returns when its last descendant has ended.
 * A limit that the family passes is kept for the next wait. */
weft_status children_run(weft_stream *stream, const struct command *first);

#endif
