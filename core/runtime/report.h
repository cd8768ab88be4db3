/* Turns the records that kernels leave in a log into messages and output. */
#ifndef WEFT_RUNTIME_REPORT_H
#define WEFT_RUNTIME_REPORT_H

#include "ir/log.h"

struct variant;

/* The variants that a log's records may name, in the order of their tags. */
struct tags {
    const struct variant **items; /* from malloc */
    int count, capacity;
};

/* Adds the variant unless it is there. */
weft_status tags_add(struct tags *tags, const struct variant *variant);

/* Adds "work-item 3" or "work-item (1, 2)". */
void report_add_work_item(struct text *out, const int64_t *coordinates, int rank);

/* These three set the error and return its status. */
weft_status report_fault(const struct tags *tags, const uint64_t record[LOG_FAULT_WORDS]);
weft_status report_lost_prints(void);
weft_status report_damage(void);
/* Writes to standard output. */
weft_status report_prints(const struct tags *tags, const uint64_t *words, int64_t count);

#endif
