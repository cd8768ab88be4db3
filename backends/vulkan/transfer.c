/* Where the host cannot reach a buffer, data crosses through the staging ring a segment at a time,
 * and the host copies one segment while the device copies another. Vulkan fills only whole aligned
 * words, so the ends of a fill are copied. */
#include "backends/vulkan/transfer.h"

#include "backends/vulkan/stream.h"

#include <string.h>

enum {
    /* Some drivers keep a command's size in 32 bits. */
    MAX_COMMAND_BYTES = 1 << 30,
    WORD_BYTES = 4
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static struct block_place advanced(struct block_place place, int64_t bytes)
{
    return (struct block_place){place.block, place.offset + (VkDeviceSize)bytes};
}

static bool record_copy(struct backend_stream *stream, struct block_place to,
                        struct block_place from, int64_t bytes)
{
    VkCommandBuffer commands = batches_record(&stream->batches, VK_PIPELINE_STAGE_TRANSFER_BIT);
    VkBufferCopy region = {from.offset, to.offset, (VkDeviceSize)bytes};
    if (commands)
        stream->device->vk.vkCmdCopyBuffer(commands, from.block->buffer, to.block->buffer, 1,
                                           &region);
    return commands;
}

static void send_through(struct backend_stream *stream, struct ring *ring, struct block_place to,
                         const void *from, int64_t bytes)
{
    struct block_place room = vulkan_ring_take(ring, &stream->batches, bytes);
    if (!room.block)
        return;
    memcpy(vulkan_host_pointer(room), from, (size_t)bytes);
    record_copy(stream, to, room, bytes);
}

static void write_staged(struct backend_stream *stream, struct block_place to, const char *from,
                         int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += STAGING_SEGMENT_BYTES) {
        if (done)
            batches_submit(&stream->batches);
        send_through(stream, &stream->staging, advanced(to, done), from + done,
                     least(bytes - done, STAGING_SEGMENT_BYTES));
    }
}

weft_status vulkan_write(struct backend_stream *stream, struct address to, const void *from,
                         int64_t bytes)
{
    batches_enter(&stream->batches);
    if (!stream->device->maps_buffers)
        write_staged(stream, vulkan_place(to), from, bytes);
    else if (batches_await(&stream->batches, UINT64_MAX))
        memcpy(vulkan_host_pointer(vulkan_place(to)), from, (size_t)bytes);
    return batches_leave(&stream->batches, "copy to the device");
}

/* Part of a read, which is in the staging ring once its batch has ended. */
struct parcel {
    struct block_place room;
    int64_t bytes;
    uint64_t batch;
};

static struct parcel request(struct backend_stream *stream, struct block_place from, int64_t left)
{
    struct parcel parcel = {.bytes = least(left, STAGING_SEGMENT_BYTES)};
    if (left <= 0)
        return parcel;
    parcel.room = vulkan_ring_take(&stream->staging, &stream->batches, parcel.bytes);
    if (parcel.room.block && record_copy(stream, parcel.room, from, parcel.bytes))
        batches_submit(&stream->batches);
    parcel.batch = stream->batches.submitted;
    return parcel;
}

static void read_staged(struct backend_stream *stream, char *to, struct block_place from,
                        int64_t bytes)
{
    struct parcel parcel = request(stream, from, bytes);
    for (int64_t done = 0; parcel.room.block;) {
        int64_t end = done + parcel.bytes;
        struct parcel next = request(stream, advanced(from, end), bytes - end);
        if (!batches_await(&stream->batches, parcel.batch))
            return;
        memcpy(to + done, vulkan_host_pointer(parcel.room), (size_t)parcel.bytes);
        done = end;
        parcel = next;
    }
}

weft_status vulkan_read(struct backend_stream *stream, void *to, struct address from, int64_t bytes)
{
    batches_enter(&stream->batches);
    if (!stream->device->maps_buffers)
        read_staged(stream, to, vulkan_place(from), bytes);
    else if (batches_await(&stream->batches, UINT64_MAX))
        memcpy(to, vulkan_host_pointer(vulkan_place(from)), (size_t)bytes);
    return batches_leave(&stream->batches, "copy from the device");
}

static weft_status queue_copy(struct backend_stream *stream, struct block_place to,
                              struct block_place from, int64_t bytes)
{
    batches_enter(&stream->batches);
    for (int64_t done = 0; done < bytes; done += MAX_COMMAND_BYTES)
        record_copy(stream, advanced(to, done), advanced(from, done),
                    least(bytes - done, MAX_COMMAND_BYTES));
    return batches_leave(&stream->batches, "copy a buffer");
}

weft_status vulkan_copy(struct backend_stream *stream, struct address to, struct address from,
                        int64_t bytes)
{
    return queue_copy(stream, vulkan_place(to), vulkan_place(from), bytes);
}

weft_status vulkan_upload(struct backend_stream *stream, struct address to, struct pinned from,
                          int64_t offset, int64_t bytes)
{
    struct block_place source = {from.native, (VkDeviceSize)offset};
    return queue_copy(stream, vulkan_place(to), source, bytes);
}

weft_status vulkan_download(struct backend_stream *stream, struct pinned to, int64_t offset,
                            struct address from, int64_t bytes)
{
    struct block_place target = {to.native, (VkDeviceSize)offset};
    return queue_copy(stream, target, vulkan_place(from), bytes);
}

static void fill_words(struct backend_stream *stream, struct block_place to, uint32_t word,
                       int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += MAX_COMMAND_BYTES) {
        VkCommandBuffer commands = batches_record(&stream->batches, VK_PIPELINE_STAGE_TRANSFER_BIT);
        if (commands)
            stream->device->vk.vkCmdFillBuffer(commands, to.block->buffer,
                                               advanced(to, done).offset,
                                               least(bytes - done, MAX_COMMAND_BYTES), word);
    }
}

weft_status vulkan_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                        int size, int64_t count)
{
    char run[2 * WORD_BYTES];
    for (int i = 0; i < COUNT_OF(run); i += size)
        memcpy(run + i, &pattern, (size_t)size);
    struct block_place start = vulkan_place(to);
    int64_t bytes = count * size;
    int64_t head = least(bytes, (int64_t)(-start.offset % WORD_BYTES));
    int64_t tail = (bytes - head) % WORD_BYTES;
    uint32_t word;
    memcpy(&word, run + head, sizeof word);

    batches_enter(&stream->batches);
    if (head)
        send_through(stream, &stream->arguments, start, run, head);
    fill_words(stream, advanced(start, head), word, bytes - head - tail);
    if (tail)
        send_through(stream, &stream->arguments, advanced(start, bytes - tail), &word, tail);
    return batches_leave(&stream->batches, "fill a buffer");
}
