/* Refuses the library's requests for memory and threads, and counts what it holds. What drivers and
 * the C library allocate for themselves is left alone. */
#ifndef WEFT_TESTS_FAULTS_RATIONS_H
#define WEFT_TESTS_FAULTS_RATIONS_H

#include "base/arena.h"

/* Grants `granted` requests, and refuses the next; or all from then on. */
void rations_start(long granted, bool refuses_the_rest);
/* An arena seldom asks for memory. From now on, the requests that count are instead those made of
 * this one, or of any if it is NULL, as if each came at the end of a chunk. */
void rations_count_in(const struct arena *arena);
void rations_end(void);
/* Since the last start. */
long rations_refused(void);

long blocks_held(void);
long pages_held(void);

#endif
