/* Keeps the work on each buffer in the order of the calls, across a device's streams. It costs
 * nothing until the device has a second stream. */
#ifndef WEFT_RUNTIME_ORDER_H
#define WEFT_RUNTIME_ORDER_H

#include "runtime/storage.h"

enum {
    MAX_STREAMS = 64
};

/* The bytes that one piece of work may touch. */
struct reach {
    struct storage *storage;
    int64_t first_byte, end_byte;
    bool writes;
};

struct order;

/* Before a second stream is made. */
weft_status order_start(weft_device *device);
void order_free(struct order *order);

/* Work that a thread is about to queue. */
struct claim {
    weft_stream *stream;
    const struct reach *reaches;
    int count;
    bool is_listed;
    struct claim *older;
};

/* Around the queueing of some work, and under no lock. The first lets other threads finish queueing
 * what conflicts with it, and makes the stream follow the others whose work does. If it succeeds,
 * the second must be called. */
weft_status order_before(struct claim *claim);
void order_after(struct claim *claim);

/* Each piece of work has a tick, from one clock for the device. This is the stream's latest. */
uint64_t order_queued(weft_stream *stream);
/* The stream's work up to `tick` has ended, and its faults have been read. */
void order_note_ended(weft_stream *stream, uint64_t tick);
void order_note_followed(weft_stream *stream, const weft_stream *leader, uint64_t tick);
/* The slots of the stream and of those whose faults could have spoiled its results, as bits. */
uint64_t order_sources(weft_stream *stream);

/* A pool hands out memory that queued work still uses. So new storage inherits the uses of all
 * that was given back. */
weft_status order_inherit(weft_device *device, struct storage *storage, int64_t bytes);
void order_bequeath(weft_device *device, struct storage *storage);

#endif
