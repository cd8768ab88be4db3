#include "backends/cpu/workers.h"

#include "runtime/process.h"

#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct stand_in {
    pthread_t thread;
    pid_t number;
    pthread_mutex_t *gate;
};

static void *stand_by(void *context)
{
    struct stand_in *self = context;
    self->number = gettid();
    pthread_mutex_lock(self->gate);
    pthread_mutex_unlock(self->gate);
    return NULL;
}

/* A thread that has been joined counts against the limits for a moment more. Under a debugger it
 * may stay for longer, so this gives up. */
static void dismiss(const struct stand_in *stand_in)
{
    enum {
        MOST_YIELDS = 1000
    };
    pthread_join(stand_in->thread, NULL);
    for (int i = 0; i < MOST_YIELDS && !tgkill(getpid(), stand_in->number, 0); i++)
        sched_yield();
}

static bool has_room_for(int count)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    struct stand_in *all = host_allocate((size_t)count * sizeof *all);
    int started = 0;
    pthread_mutex_lock(&gate);
    for (; all && started < count; started++) {
        all[started].gate = &gate;
        if (thread_start(&all[started].thread, 0, stand_by, &all[started], "to share work"))
            break;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        dismiss(&all[i]);
    free(all);
    return started == count;
}

bool workers_can_start(int team_size)
{
    static _Thread_local int workers; /* OpenMP keeps them until the thread ends */
    if (team_size - 1 <= workers || omp_in_parallel())
        return true;
    struct saved_error before;
    error_save(&before);
    bool has_room = has_room_for(team_size - 1 - workers);
    error_restore(&before);
    workers = has_room ? team_size - 1 : workers;
    return has_room;
}
