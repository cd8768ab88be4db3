/* Runs a story of calls once for each request for memory that it makes, and refuses that one.
 *
 * In the first round all later requests are refused too. The story ends at its first failure, and
 * its handles are freed with no memory to be had. In the second, the step that failed is taken
 * again, and the story must go on to its right results. */
#ifndef WEFT_TESTS_FAULTS_TRIALS_H
#define WEFT_TESTS_FAULTS_TRIALS_H

#include "../api/support.h"
#include "rations.h"

/* What a story makes goes here, to be freed after it. So does `device`, if it opens that. */
extern struct props {
    weft_module *module;
    weft_buffer *x, *y, *z, *view;
    weft_stream *stream, *wrapped;
    weft_event *start, *stop;
    weft_recording *recording;
    int *pinned;
    char *text;
    weft_header header;
} props;

void refuse_each_request(void (*story)(void));
/* A story calls this once, after any steps that are not on trial. */
void trial_begins(void);

/* Checks the error, and tells whether the story must end. */
bool step_has_failed(int line);
/* `failure` is true if the step failed, and is safe to evaluate again if so. */
#define STEP(failure)                  \
    while (failure)                    \
        if (step_has_failed(__LINE__)) \
    return
#define MAKE(handle, call) STEP(!((handle) = (call)))

/* A read, which must give these ints if it succeeds. */
bool read_fails(const weft_buffer *buffer, const int *expected, size_t bytes, int line);
#define READ(buffer, ...) \
    STEP(read_fails(buffer, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}), __LINE__))

#endif
