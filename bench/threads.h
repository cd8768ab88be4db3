/* Keeps OpenMP's threads, and those of a peer that has its own, out of each other's way. */
#ifndef WEFT_BENCH_THREADS_H
#define WEFT_BENCH_THREADS_H

#include <sched.h>

/* Under OMP_PROC_BIND, OpenMP pins this thread to one core, and new threads and processes would
 * inherit that. This frees it to use all that the program was given, and gives what it had. */
cpu_set_t use_given_cores(void);

/* Idle workers spin for a while before they sleep. Returns once all of them sleep. */
void wait_for_idle_threads(void);

#endif
