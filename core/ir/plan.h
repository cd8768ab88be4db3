/* What the runtime keeps of one compiled variant: when it applies, and how a frame becomes a
 * dispatch. */
#ifndef WEFT_IR_PLAN_H
#define WEFT_IR_PLAN_H

#include "base/error.h"
#include "ir/log.h"
#include "ir/signature.h"

enum {
    MAX_ARGUMENT_BYTES = 3584
};

/* One run of generated code. Its parameters are the plan's buffers, then the log if it uses one,
 * then the argument block if that is not empty. */
struct dispatch {
    /* Threads: the groups on each hardware axis. Lanes: [0] is the count of tiles. */
    int64_t groups[3];
    const int64_t *frame; /* the launch's, for an interpreter to read the range from */
    double work;          /* lanes: a rough count of the instructions that all tiles take */
    _Alignas(8) unsigned char arguments[MAX_ARGUMENT_BYTES];
};

struct plan {
    const char *name;  /* the kernel's */
    const char *entry; /* the generated function's name */
    int buffer_count;
    int buffer_params[MAX_KERNEL_PARAMS]; /* each is passed as the address of its element 0 */
    bool uses_log, prints, launches;
    int argument_bytes;
    bool has_narrow_arguments; /* of under 32 bits, or in arrays */
    int group_size[3];         /* threads */
    int resident_groups;       /* as in struct tiling */
    int64_t local_block_bytes; /* of local memory that the launch supplies to each group */
    bool uses_subgroups;       /* the hardware's, which must have SUBGROUP_ITEMS items each */
    bool fastmath;
    const struct site *sites; /* their locations point into the unit */
    int site_count;
    const struct plan_recipe *recipe;
};

struct ir_kernel;

/* The plan of a finished kernel. It lives in `arena`, which need not be the kernel's. */
const struct plan *plan_make(struct arena *arena, const struct ir_kernel *kernel);

/* Fills `out` for a launch with a non-empty range and the facts that the plan was made for. False
 * if the variant rests on something that is not true of this frame: another is needed. */
bool plan_prepare(const struct plan *plan, const int64_t *frame, struct dispatch *out);

/* Fails, with both numbers, if a group has more items than the driver can run of this kernel. */
weft_status plan_check_group(const struct plan *plan, int64_t most_items);

#endif
