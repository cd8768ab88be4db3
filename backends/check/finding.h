/* The messages for what is found in a launch. They live in the machine's arena. */
#ifndef WEFT_BACKENDS_CHECK_FINDING_H
#define WEFT_BACKENDS_CHECK_FINDING_H

#include "backends/check/shadow.h"

/* `now` is being made, so its item's registers still hold its subscripts. */
const char *describe_race(const struct machine *machine, struct access now, struct access earlier);
const char *describe_unwritten(const struct machine *machine, struct access now);

/* Not all items of the running group have come to this barrier or collective. */
const char *describe_parting(const struct machine *machine, const struct instruction *stop);

#endif
