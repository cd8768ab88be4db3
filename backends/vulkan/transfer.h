/* Moving bytes. Each is as in struct backend. */
#ifndef WEFT_BACKENDS_VULKAN_TRANSFER_H
#define WEFT_BACKENDS_VULKAN_TRANSFER_H

#include "runtime/backend.h"

weft_status vulkan_write(struct backend_stream *stream, struct address to, const void *from,
                         int64_t bytes);
weft_status vulkan_read(struct backend_stream *stream, void *to, struct address from,
                        int64_t bytes);
weft_status vulkan_copy(struct backend_stream *stream, struct address to, struct address from,
                        int64_t bytes);
weft_status vulkan_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                        int size, int64_t count);
weft_status vulkan_upload(struct backend_stream *stream, struct address to, struct pinned from,
                          int64_t offset, int64_t bytes);
weft_status vulkan_download(struct backend_stream *stream, struct pinned to, int64_t offset,
                            struct address from, int64_t bytes);

#endif
