/* What happens before what, as barriers, releases and acquires decide. A *moment* is a stretch of
 * one work-item's turn with no release in it, and an item's *past* is the moments that happen
 * before its next access. */
#ifndef WEFT_BACKENDS_CHECK_ORDER_H
#define WEFT_BACKENDS_CHECK_ORDER_H

#include "backends/check/program.h"

struct order;

struct order *order_new(struct arena *arena, const struct program *program);

void order_begin_group(struct order *order);
/* The calls that follow are about this item of the group. */
void order_begin_turn(struct order *order, int item);
void order_pass_barrier(struct order *order);

/* The moment of an access that is made now; never 0. */
uint64_t order_now(struct order *order);
bool order_is_of_this_group(const struct order *order, uint64_t moment);
/* Whether another item's moment is in this one's past. */
bool order_is_past(const struct order *order, uint64_t moment);

void order_acquire(struct order *order, const void *element);
/* For a write that does not read. If it `releases`, order_release() follows. */
void order_overwrite(struct order *order, const void *element, bool releases);
void order_release(struct order *order, const void *element);

#endif
