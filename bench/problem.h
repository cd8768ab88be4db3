/* A kernel's arguments, on the host. Weft and its peer each get a copy. */
#ifndef WEFT_BENCH_PROBLEM_H
#define WEFT_BENCH_PROBLEM_H

#include "support.h"

/* An array if it has data, else a number. */
struct argument {
    weft_type type;
    weft_shape shape;
    void *data;
    size_t bytes;
    bool is_output;
    double number;
};

/* All zeros is empty. */
struct problem {
    struct argument arguments[WEFT_MAX_ARGS];
    int count;
    uint64_t random_state;
};

struct workload {
    const char *name; /* of the kernel, its file and its peers' files */
    void (*prepare)(struct problem *problem, int64_t size);
    /* An element agrees if it is this near the peer's, as a share of the peer's largest. */
    double tolerance;
    double outliers;  /* the share of elements that need not agree */
    bool accumulates; /* each launch adds to the outputs */
};

/* Uniform in [0, 1), and the same in every run. */
double random_fraction(struct problem *problem);

/* Zeros, for the caller to fill. */
void *add_input(struct problem *problem, weft_type type, weft_shape shape);
void add_random_floats(struct problem *problem, weft_shape shape, double low, double high);
void add_output(struct problem *problem, weft_type type, weft_shape shape);
void add_number(struct problem *problem, weft_type type, double number);

/* Dies unless the two results for an output agree. */
void check_output(const struct workload *workload, const struct argument *output, const void *ours,
                  const void *peers);

#endif
