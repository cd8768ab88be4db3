/* Moves a buffer's elements to and from the host. */
#ifndef WEFT_RUNTIME_TRANSFER_H
#define WEFT_RUNTIME_TRANSFER_H

#include "runtime/buffer.h"

/* On the current stream, even while recording. It is queued if `pinned` is the block that holds
 * `from`. */
weft_status transfer_write(const weft_buffer *buffer, const void *from,
                           const struct pinned *pinned);

#endif
