/* Copies between views of any strides, on any backend. Elements are cut into words, axes that
 * follow on from each other are merged, and what is not then one run of bytes goes to a kernel
 * written in Weft. */
#ifndef WEFT_RUNTIME_STRIDED_H
#define WEFT_RUNTIME_STRIDED_H

#include "runtime/buffer.h"

/* Queued. The two have one shape and element size, are not empty, and do not overlap. */
weft_status strided_copy(const weft_buffer *to, const weft_buffer *from);

#endif
