/* Each thread owns one stretch of the tiles, as under a static schedule, so that it streams through
 * memory and meets the same data at each launch. It takes that stretch in runs, and then takes
 * runs from the others', which evens out uneven work.
 *
 * A job runs on all threads or on one, since libgomp ends the workers that a smaller team leaves
 * out. Outside float_mode_enter(), floats are only compared, which raises no flag. */
#include "backends/cpu/team.h"

#include "backends/cpu/float_mode.h"
#include "backends/cpu/workers.h"
#include "runtime/process.h"
#include "runtime/ranks.h"

#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The work that repays calling on workers that are still spinning, and on sleeping ones. */
    WORK_FOR_SPINNING_TEAM = 40 * 1000,
    WORK_FOR_SLEEPING_TEAM = 1000 * 1000,
    WAKE_NANOSECONDS = 150 * 1000,
    SPIN_NANOSECONDS = 500 * 1000,
    /* A job that looks small is timed on this fraction of its tiles. */
    SAMPLE_DIVISOR = 16,
    RUNS_OF_SHORT_STRETCH = 4,
    RUNS_OF_LONG_STRETCH = 32,
    /* More threads than this share stretches. */
    MAX_STRETCHES = 64,
};

/* Processors fetch cache lines in pairs. */
struct stretch {
    _Alignas(128) _Atomic int64_t next;
    int64_t end;
};

struct schedule {
    struct stretch stretches[MAX_STRETCHES];
    int stretch_count;
    int64_t run_length;
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void run_here(const struct job *job, int thread, int64_t first, int64_t last)
{
    void *const *buffers =
        job->thread_count ? job->buffers + (int64_t)thread * JOB_BUFFERS : job->buffers;
    float_mode saved = float_mode_enter();
    job->run(buffers, job->arguments, first, last);
    float_mode_leave(saved);
#ifdef __x86_64__
    __builtin_ia32_sfence(); /* nothing else orders streaming stores */
#endif
}

static void divide(const struct job *job, int threads, struct schedule *out)
{
    int64_t tiles = job->last - job->first;
    int64_t runs =
        job->work < WORK_FOR_SLEEPING_TEAM ? RUNS_OF_SHORT_STRETCH : RUNS_OF_LONG_STRETCH;
    int count = (int)smaller(threads, MAX_STRETCHES);
    out->stretch_count = count;
    out->run_length = (tiles - 1) / (threads * runs) + 1;
    int64_t start = job->first;
    for (int i = 0; i < count; i++) {
        atomic_init(&out->stretches[i].next, start);
        start += tiles / count + (i < tiles % count);
        out->stretches[i].end = start;
    }
}

static void run_stretch(const struct job *job, int thread, struct stretch *stretch,
                        int64_t run_length)
{
    /* Looking first leaves a finished stretch's cache line shared. */
    while (atomic_load_explicit(&stretch->next, memory_order_relaxed) < stretch->end) {
        int64_t first = atomic_fetch_add_explicit(&stretch->next, run_length, memory_order_relaxed);
        if (first < stretch->end)
            run_here(job, thread, first, smaller(first + run_length, stretch->end));
    }
}

/* The team may be smaller than was planned for, as inside the user's own parallel region, and
 * workers sit out if OMP_STACKSIZE leaves them too little stack. The rest take their stretches. */
static void run_shared(void *context)
{
    const struct job *job = context;
    struct schedule schedule;
    int threads = team_size();
    divide(job, threads, &schedule);
#pragma omp parallel num_threads(threads) if (workers_can_start(threads)) default(none) \
    shared(job, schedule, threads)
    {
        int own = omp_get_thread_num();
        bool has_buffers = !job->thread_count || own < job->thread_count;
        int count = own == 0 || (has_buffers && thread_has_stack()) ? schedule.stretch_count : 0;
        for (int i = 0; i < count; i++)
            run_stretch(job, own, &schedule.stretches[(own + i) % count], schedule.run_length);
    }
}

static void run_alone(void *context)
{
    const struct job *job = context;
    run_here(job, 0, job->first, job->last);
}

/* An estimate knows nothing of loops that depend on the data, so the clock has the last word. This
 * runs the job's first tiles, and tells whether the rest are worth waking the team for. */
static bool sample_is_slow(struct job *job)
{
    int64_t first = job->first;
    job->first += (job->last - first - 1) / SAMPLE_DIVISOR + 1;
    int64_t start = now();
    run_here(job, 0, first, job->first);
    return now() - start > 2 * WAKE_NANOSECONDS / SAMPLE_DIVISOR;
}

/* In a quick series of middling jobs, the second wakes the workers for all that follow. */
static bool looks_worth_sharing(const struct team *team, const struct job *job)
{
    return job->work >= WORK_FOR_SLEEPING_TEAM ||
           (job->work >= WORK_FOR_SPINNING_TEAM && now() - team->busy_at < SPIN_NANOSECONDS);
}

weft_status team_run(struct team *team, struct job job)
{
    bool needs_deputy = !thread_has_stack();
    bool is_shared = job.last - job.first > 1 &&
                     (looks_worth_sharing(team, &job) || needs_deputy || sample_is_slow(&job));
    needs_deputy = needs_deputy || (is_shared && team->was_forked && gettid() == getpid());
    void (*run)(void *) = is_shared ? run_shared : run_alone;
    weft_status status = WEFT_OK;
    if (needs_deputy)
        status = deputy_run(&team->deputy, run, &job);
    else
        run(&job);
    if (job.work >= WORK_FOR_SPINNING_TEAM)
        team->busy_at = now();
    return status;
}

struct team team_new(void)
{
    return (struct team){.was_forked = process_was_forked()};
}

void team_free(struct team *team)
{
    deputy_free(team->deputy);
}

static int most_threads;

/* OpenMP's default is a thread for each processor that the process may run on. Ranks that share
 * those would each wait, spinning, for threads that the others keep from running. */
static void find_most_threads(void)
{
    most_threads = environment_text("OMP_NUM_THREADS") ? INT_MAX : processors_for_rank();
}

int team_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_most_threads);
    return (int)smaller(omp_get_max_threads(), most_threads);
}
