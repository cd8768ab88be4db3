/* A job is a row at one size. Jobs pass between processes, so they hold no pointers. */
#ifndef WEFT_BENCH_JOBS_H
#define WEFT_BENCH_JOBS_H

#include "rows.h"
#include "size.h"

#include <limits.h>

struct settings {
    bool is_quick, is_against_unoptimized, adds_full_size;
    char scratch[PATH_MAX], peers[PATH_MAX]; /* folders */
};

struct figures {
    double weft, rival; /* in seconds or bytes; the rival's is 0 if there is none */
    /* Weft's speed over the rival's, and the span in which that very likely lies. */
    double speed, lowest_speed, highest_speed;
    double work; /* of one launch, in the workload's unit of rate */
    char rival_note[200];
};

enum state {
    CHOSEN,
    SKIPPED,
    FAILED,
    MEASURED
};

struct job {
    int row;
    struct size size;
    bool is_named; /* with its backend */
    enum state state;
    struct figures figures;
};

/* In the order of their rows. All zeros is empty. */
struct jobs {
    struct job *items;
    int count;
};

/* Adds what a word of the command line stands for, or with NULL, every row. If the word is wrong,
 * gives a message, and else NULL. */
const char *jobs_choose(struct jobs *jobs, const char *word, const struct settings *settings);

struct row job_row(const struct job *job, const struct settings *settings);

#endif
