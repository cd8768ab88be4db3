/* From the checked tree to the IR. */
#ifndef WEFT_IR_LOWER_H
#define WEFT_IR_LOWER_H

#include "ir/builder.h"

/* Gives the kernel its range and its first body, for its facts. With a `child`, it runs those of
 * that kind instead of its own code. */
void lower_kernel(struct ir_kernel *kernel, const struct signature *signature,
                  const struct child_kind *child);

/* Fills in the signature's steps, in the kernel's formula. */
void lower_signature(struct ir_kernel *kernel, struct signature *signature);

/* Inlines a function of the library that takes and gives scalars. Its code keeps the builder's
 * place in the source, and its variables are left for promote_private(). */
struct ir_node *lower_library_call(struct ir_builder *b, const struct function *function,
                                   struct ir_node *const *arguments);

#endif
