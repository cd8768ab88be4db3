/* Two kinds of caller need a deputy: one with a small stack, and the thread that came through
 * fork(). The deputy lives as long as its stream, so that its OpenMP workers do too. */
#include "backends/cpu/deputy.h"

#include "backends/cpu/target.h"
#include "runtime/files.h"
#include "runtime/process.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NEEDED_STACK_BYTES = CPU_STACK_BYTES + (64 << 10),
    DEPUTY_STACK_BYTES = 8 * CPU_STACK_BYTES
};

struct deputy {
    pthread_t thread;
    pid_t process;
    sem_t asked, answered;
    void (*work)(void *); /* NULL ends the thread */
    void *context;
};

struct stack {
    uintptr_t bottom;
    size_t size;
};

/* If the system does not say, the stack is taken to be all of memory. */
static struct stack find_stack(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = SIZE_MAX;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack){(uintptr_t)bottom, size};
}

bool thread_has_stack(void)
{
    static _Thread_local struct stack stack;
    if (!stack.size)
        stack = find_stack();
    /* A coroutine runs outside its thread's stack, on one of unknown size. */
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - stack.bottom;
    return room >= NEEDED_STACK_BYTES && room <= stack.size;
}

/* Linux keeps this in the ninth field of the process's status. The second is a name in brackets. */
static bool system_reports_fork(void)
{
    enum {
        FORKED_WITHOUT_EXEC = 0x40
    };
    char line[256];
    file_read_start("/proc/self/stat", line, sizeof line);
    const char *field = strrchr(line, ')');
    for (int number = 2; field && number < 9; number++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}

/* The system also knows of a fork from before Weft's first use, but not every system tells. */
bool process_was_forked(void)
{
    static _Atomic pid_t first_process;
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&first_process, &first, getpid()) && first != getpid())
        return true;
    return system_reports_fork();
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *serve(void *context)
{
    struct deputy *deputy = context;
    for (await(&deputy->asked); deputy->work; await(&deputy->asked)) {
        deputy->work(deputy->context);
        sem_post(&deputy->answered);
    }
    return NULL;
}

static struct deputy *deputy_new(void)
{
    struct deputy *deputy = host_allocate(sizeof *deputy);
    if (!deputy)
        return NULL;
    deputy->process = getpid();
    sem_init(&deputy->asked, 0, 0);
    sem_init(&deputy->answered, 0, 0);
    if (!thread_start(&deputy->thread, DEPUTY_STACK_BYTES, serve, deputy, "to run kernels on"))
        return deputy;
    free(deputy);
    return NULL;
}

weft_status deputy_run(struct deputy **deputy, void (*work)(void *), void *context)
{
    if (!*deputy && !(*deputy = deputy_new()))
        return error_status();
    (*deputy)->work = work;
    (*deputy)->context = context;
    sem_post(&(*deputy)->asked);
    await(&(*deputy)->answered);
    return WEFT_OK;
}

void deputy_free(struct deputy *deputy)
{
    if (deputy && deputy->process == getpid()) {
        deputy->work = NULL;
        sem_post(&deputy->asked);
        pthread_join(deputy->thread, NULL);
    }
    free(deputy);
}
