/* Machine code for one instance and one set of facts. An instance's variants form a list that only
 * grows at its end, so a launch searches it without a lock, and a compile holds up only those
 * launches of the same instance that need new code too. */
#ifndef WEFT_RUNTIME_VARIANT_H
#define WEFT_RUNTIME_VARIANT_H

#include "ir/family.h"
#include "ir/plan.h"

struct binding;
struct instance;

struct variant {
    _Atomic(struct variant *) next;
    struct facts facts;
    uint32_t tag;      /* names it in a log */
    int general_after; /* if it rests on no relation: how many that do came before it; else 0 */
    const struct plan *plan;
    struct backend_program *program;
    const char *kernel_name;
    struct arena arena; /* holds the plan */
    /* If the kernel has an @launch: all that it can lead to, and a list with a variant for each. */
    struct family *family;
    struct variant *children;
};

/* The variant for a launch with a non-empty range, compiled if need be, with `dispatch` filled in.
 * On failure it gives NULL. */
const struct variant *variant_for(struct instance *instance, weft_device *device,
                                  struct binding *binding, struct dispatch *dispatch);
/* One with no plan or program yet. */
struct variant *variant_start(const struct instance *instance, weft_device *device,
                              const struct facts *facts);
void variant_append(struct instance *instance, struct variant *variant);
void variants_free(struct variant *list, weft_device *device);

#endif
