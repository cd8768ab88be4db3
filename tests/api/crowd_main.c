/* What .ci/threads runs under ThreadSanitizer. That cannot see how libgomp puts its threads in
 * order, so this program brings its own parallel regions, made of plain threads. */
#include "crowd.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum {
    SKIPPED = 77
};

struct region {
    void (*body)(void *);
    void *shared;
};

static _Thread_local int thread_number;

int omp_get_max_threads(void)
{
    return 2;
}

int omp_get_thread_num(void)
{
    return thread_number;
}

static void *help(void *context)
{
    const struct region *region = context;
    thread_number = 1;
    region->body(region->shared);
    return NULL;
}

void GOMP_parallel(void (*body)(void *), void *shared, unsigned threads, unsigned flags);

void GOMP_parallel(void (*body)(void *), void *shared, unsigned threads, unsigned flags)
{
    (void)threads, (void)flags;
    pthread_t helper;
    struct region region = {body, shared};
    if (pthread_create(&helper, NULL, help, &region))
        abort();
    body(shared);
    pthread_join(helper, NULL);
}

int main(void)
{
    puts("started"); /* as the sanitizer may not have */
    fflush(stdout);
    int count;
    if (weft_device_count(getenv("WEFT_BACKEND"), &count)) {
        puts(weft_error());
        return SKIPPED;
    }
    return !(crowd_opens_devices() && crowd_does_everything() && crowd_learns_of_faults() &&
             crowd_frees_in_any_order());
}
