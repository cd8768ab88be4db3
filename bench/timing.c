#include "timing.h"

#include "threads.h"

#include <math.h>

enum {
    SLOW_ROUNDS = 3,
    MAX_ROUNDS = 301
};

/* A launch that takes this long needs no warm-up, and gets few rounds. */
static const double slow_seconds = 0.5;

/* Rounds go on past the fewest while it is unclear whether the target is met. */
struct pace {
    double round_seconds;
    int fewest_rounds, most_rounds;
};

/* To tell a few percent from noise, many short rounds do better than a few long ones. */
static struct pace choose_pace(const struct settings *settings)
{
    if (settings->is_against_unoptimized)
        return settings->is_quick ? (struct pace){0.001, 9, 101}
                                  : (struct pace){0.002, 15, MAX_ROUNDS};
    return settings->is_quick ? (struct pace){0.01, 5, 5} : (struct pace){0.04, 9, 9};
}

struct runner {
    const struct side *side;
    bool must_wait; /* for the other side's threads to sleep */
    long batch;
    double times[MAX_ROUNDS];
};

/* `share` is how much of a round the batch filled. */
static void grow_batch(struct runner *runner, double share)
{
    runner->batch = (long)ceil((double)runner->batch * fmin(1.1 / share, 8));
}

/* This is also the warm-up. It leaves its last time as that of the first round. */
static void find_batch(struct runner *runner, double round_seconds)
{
    if (runner->must_wait)
        wait_for_idle_threads();
    runner->batch = 1;
    double seconds;
    while ((seconds = side_run(runner->side, runner->batch)) < round_seconds)
        grow_batch(runner, seconds / round_seconds);
    runner->times[0] = seconds / (double)runner->batch;
}

static void take_turn(struct runner *runner, int round, double round_seconds)
{
    if (runner->must_wait) {
        wait_for_idle_threads();
        /* Its own threads slept too. Waking them is nothing beside a launch that fills a round. */
        side_run(runner->side, (runner->batch + 2) / 4);
    }
    double seconds = side_run(runner->side, runner->batch);
    runner->times[round] = seconds / (double)runner->batch;
    /* A stall in the warm-up leaves the batch too small, and a short batch pays more to start. */
    if (seconds < round_seconds / 2)
        grow_batch(runner, seconds / round_seconds);
}

/* Each round's two times are paired, so that a drift in the machine's speed cancels. The span is
 * the median's 99% confidence interval, from ranks alone, or all rounds if they are few. */
static struct figures compare(const struct runner *runners, int rounds)
{
    double speeds[MAX_ROUNDS];
    for (int i = 0; i < rounds; i++)
        speeds[i] = runners[1].times[i] / runners[0].times[i];
    double speed = median(speeds, rounds);
    int outside = (int)fmax((rounds - 2.58 * sqrt(rounds)) / 2, 0);
    return (struct figures){.speed = speed,
                            .lowest_speed = speeds[outside],
                            .highest_speed = speeds[rounds - 1 - outside]};
}

static bool needs_round(const struct runner *runners, int rounds, struct pace pace, double target)
{
    if (rounds < pace.fewest_rounds)
        return true;
    struct figures figures = compare(runners, rounds);
    return rounds < pace.most_rounds && figures.lowest_speed < target &&
           figures.highest_speed >= target;
}

struct figures time_sides(const struct side *ours, const struct side *rival,
                          const struct contest *contest, const struct settings *settings)
{
    struct pace pace = choose_pace(settings);
    const struct platform *platform = rival ? contest->rival->platform : NULL;
    bool must_wait = platform && platform->has_own_threads;
    struct runner runners[] = {{ours, must_wait}, {rival, must_wait}};
    int count = rival ? 2 : 1;
    for (int i = 0; i < count; i++)
        find_batch(&runners[i], pace.round_seconds);

    int rounds = 0;
    if (fmax(runners[0].times[0], runners[1].times[0]) > slow_seconds) {
        pace.fewest_rounds = pace.most_rounds = SLOW_ROUNDS;
        rounds = 1;
    }
    for (; needs_round(runners, rounds, pace, contest->target); rounds++)
        for (int i = 0; i < count; i++)
            take_turn(&runners[i], rounds, pace.round_seconds);
    struct figures figures = compare(runners, rounds);
    figures.weft = median(runners[0].times, rounds);
    figures.rival = median(runners[1].times, rounds);
    return figures;
}
