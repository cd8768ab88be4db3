/* Stands between the library and the real drivers, and makes them lose their device. */
#ifndef WEFT_TESTS_FAULTS_DOOM_H
#define WEFT_TESTS_FAULTS_DOOM_H

#include <stdbool.h>

enum doom {
    DOOM_REFUSES, /* work is refused, and waits fail */
    DOOM_DROPS,   /* work is accepted and never runs, and waits fail */
    DOOM_HIDES,   /* likewise, but the driver says as little as it may */
    DOOM_COUNT
};

/* The device is lost after so many more submissions of work. */
void doom_start(enum doom chosen, int submissions);
bool doom_has_struck(void);
/* The driver works again. */
void doom_end(void);

#endif
