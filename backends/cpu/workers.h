/* OpenMP's runtime ends the process if it cannot start a worker. */
#ifndef WEFT_BACKENDS_CPU_WORKERS_H
#define WEFT_BACKENDS_CPU_WORKERS_H

#include <stdbool.h>

/* Whether the calling thread can have a team of this size. Until it has had one, this finds out by
 * starting as many threads. It leaves weft_error() alone. */
bool workers_can_start(int team_size);

#endif
