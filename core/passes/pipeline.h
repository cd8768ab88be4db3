/* From a checked kernel to IR that a target's printer can spell. */
#ifndef WEFT_PASSES_PIPELINE_H
#define WEFT_PASSES_PIPELINE_H

#include "ir/family.h"
#include "ir/target.h"

enum optimization {
    OPTIMIZE_NOTHING, /* no scheduling, and so scalar code */
    OPTIMIZE_BY_COST,
    OPTIMIZE_REGARDLESS, /* for tests: every rewrite that applies, whether or not it pays */
};

struct variant_request {
    const struct signature *signature;
    struct facts facts;
    /* The launch at hand. The passes may rest on relations between its sizes, such as n <= m,
     * which plan_prepare() then tests at each launch. With NULL, they rest on none. */
    const int64_t *frame;
    const struct target *target;
    enum optimization optimization;
    struct capacity capacity;
    bool wants_remarks;
    struct family *family;          /* which the kernel needs if it has an @launch, and adds to */
    const struct child_kind *child; /* one of that, to compile in the kernel's stead; or NULL */
};

/* The request for one kind in the family of `first`. */
struct variant_request child_request(const struct variant_request *first, int kind);

/* What to assume when no device is open. */
struct capacity usual_capacity(const struct target *target);

/* Reads the unit's trees and never writes them, so it needs no lock. */
struct ir_kernel *pipeline_run(struct arena *arena, const struct variant_request *request);

/* Fails on the mistakes that show only once calls are inlined, whatever the launch. */
void pipeline_check(struct arena *arena, const struct signature *signature);

#endif
