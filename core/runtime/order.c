/* Storage lists its recent uses. Work that conflicts with one on another stream makes its own
 * stream follow all that the other has queued by now, unless an event or a wait has already put the
 * two in order. So the user's events allow more overlap, and are never needed for a right result.
 */
#include "runtime/order.h"

#include "runtime/streams.h"

#include <stdlib.h>

enum {
    MOST_SEPARATE_USES = 32 /* past this, one stream's uses merge */
};

struct use {
    int64_t first_byte, end_byte;
    uint64_t tick;
    int slot;
    bool writes;
};

/* A slot's ticks only grow, so they stay true when a new stream takes it over. */
struct order {
    uint64_t clock;
    struct claim *claims; /* the newest first */
    pthread_cond_t claim_ended;
    struct lane {
        uint64_t queued, ended;
        uint64_t freed; /* its latest use of memory that has been given back */
        uint64_t followed[MAX_STREAMS];
    } lanes[MAX_STREAMS];
};

/* NULL, and no lock, if there is nothing to keep in order. */
static struct order *enter(weft_device *device)
{
    struct order *order = device->order;
    if (order)
        pthread_mutex_lock(&device->lock);
    return order;
}

static void leave(weft_device *device)
{
    pthread_mutex_unlock(&device->lock);
}

/* What was queued before has no uses, so it must end first. */
weft_status order_start(weft_device *device)
{
    weft_stream *own = &device->stream;
    pthread_mutex_lock(&own->lock);
    if (device->order)
        return stream_unlock(own, WEFT_OK);
    struct order *order = host_allocate(sizeof *order);
    if (!order)
        return stream_unlock(own, WEFT_ERROR_MEMORY);
    pthread_cond_init(&order->claim_ended, NULL);
    stream_settle_locked(own);
    device->order = order;
    return stream_unlock(own, WEFT_OK);
}

void order_free(struct order *order)
{
    if (order)
        pthread_cond_destroy(&order->claim_ended);
    free(order);
}

static bool comes_before(const struct order *order, const struct use *use, int slot)
{
    return use->slot == slot || use->tick <= order->lanes[use->slot].ended ||
           use->tick <= order->lanes[slot].followed[use->slot];
}

static bool conflicts(const struct reach *reach, int64_t first_byte, int64_t end_byte, bool writes)
{
    return (writes || reach->writes) && first_byte < reach->end_byte &&
           reach->first_byte < end_byte;
}

static uint64_t find_leaders(const struct order *order, int slot, const struct reach *reach)
{
    uint64_t leaders = 0;
    for (int i = 0; i < reach->storage->use_count; i++) {
        const struct use *use = &reach->storage->uses[i];
        if (conflicts(reach, use->first_byte, use->end_byte, use->writes) &&
            !comes_before(order, use, slot))
            leaders |= UINT64_C(1) << use->slot;
    }
    return leaders;
}

static weft_status follow_now(weft_stream *stream, weft_stream *leader)
{
    struct mark mark;
    uint64_t tick = order_queued(leader);
    pthread_mutex_lock(&leader->lock);
    if (stream_unlock(leader, mark_make(leader, false, &mark)))
        return error_status();
    weft_status status = mark_follow(stream, &mark);
    if (!status)
        order_note_followed(stream, leader, tick);
    pthread_mutex_lock(&leader->lock);
    mark_free(&mark);
    return stream_unlock(leader, status);
}

static bool claims_conflict(const struct claim *one, const struct claim *other)
{
    for (const struct reach *a = one->reaches; a < one->reaches + one->count; a++)
        for (const struct reach *b = other->reaches; b < other->reaches + other->count; b++)
            if (a->storage == b->storage && conflicts(a, b->first_byte, b->end_byte, b->writes))
                return true;
    return false;
}

static bool must_wait(const struct claim *claim)
{
    for (const struct claim *older = claim->older; older; older = older->older)
        if (older->stream != claim->stream && claims_conflict(claim, older))
            return true;
    return false;
}

/* Work that another thread is still queueing has no uses yet, so it could not be followed. */
static void add_claim(struct order *order, struct claim *claim)
{
    claim->older = order->claims;
    claim->is_listed = true;
    order->claims = claim;
    while (must_wait(claim))
        pthread_cond_wait(&order->claim_ended, &claim->stream->device->lock);
}

static void end_claim(struct order *order, const struct claim *claim)
{
    if (!claim->is_listed)
        return;
    struct claim **place = &order->claims;
    while (*place != claim)
        place = &(*place)->older;
    *place = claim->older;
    if (order->claims)
        pthread_cond_broadcast(&order->claim_ended);
}

weft_status order_before(struct claim *claim)
{
    weft_stream *stream = claim->stream;
    struct order *order = enter(stream->device);
    if (!order)
        return WEFT_OK;
    add_claim(order, claim);
    uint64_t leaders = 0;
    for (int i = 0; i < claim->count; i++)
        leaders |= find_leaders(order, stream->slot, &claim->reaches[i]);
    leave(stream->device);
    weft_status status = WEFT_OK;
    for (weft_stream *leader = NULL; stream_next(stream->device, &leaders, &leader);)
        status = status ? status : follow_now(stream, leader);
    if (status) {
        end_claim(enter(stream->device), claim);
        leave(stream->device);
    }
    return status;
}

/* Whether all that conflicts with `old` also conflicts with `new`, which comes after it. */
static bool supersedes(const struct order *order, const struct use *new, const struct use *old)
{
    return new->first_byte <= old->first_byte && old->end_byte <= new->end_byte &&
           (new->writes || (!old->writes && new->slot == old->slot)) &&
           comes_before(order, old, new->slot);
}

static void absorb(struct use *new, const struct use *old)
{
    new->first_byte = old->first_byte < new->first_byte ? old->first_byte : new->first_byte;
    new->end_byte = old->end_byte > new->end_byte ? old->end_byte : new->end_byte;
    new->writes |= old->writes;
}

static bool append_use(struct storage *storage, struct use use)
{
    if (storage->use_count == storage->use_capacity) {
        int capacity = 2 * storage->use_capacity + 2;
        struct use *larger = realloc(storage->uses, (size_t)capacity * sizeof use);
        if (!larger)
            return false;
        storage->uses = larger;
        storage->use_capacity = capacity;
    }
    storage->uses[storage->use_count++] = use;
    return true;
}

static bool add_use(const struct order *order, struct storage *storage, struct use new)
{
    int kept = 0;
    for (int i = 0; i < storage->use_count; i++) {
        const struct use *old = &storage->uses[i];
        if (old->tick <= order->lanes[old->slot].ended || supersedes(order, &new, old))
            continue;
        if (kept >= MOST_SEPARATE_USES && old->slot == new.slot)
            absorb(&new, old);
        else
            storage->uses[kept++] = *old;
    }
    storage->use_count = kept;
    return append_use(storage, new);
}

void order_after(struct claim *claim)
{
    weft_stream *stream = claim->stream;
    struct order *order = enter(stream->device);
    if (!order)
        return;
    uint64_t tick = order->lanes[stream->slot].queued = ++order->clock;
    bool is_noted = true;
    for (const struct reach *reach = claim->reaches; reach < claim->reaches + claim->count; reach++)
        is_noted &= add_use(
            order, reach->storage,
            (struct use){reach->first_byte, reach->end_byte, tick, stream->slot, reach->writes});
    if (!is_noted) {
        leave(stream->device);
        stream_settle(stream);
        enter(stream->device);
    }
    end_claim(order, claim);
    leave(stream->device);
}

uint64_t order_queued(weft_stream *stream)
{
    const struct order *order = enter(stream->device);
    if (!order)
        return 0;
    uint64_t tick = order->lanes[stream->slot].queued;
    leave(stream->device);
    return tick;
}

static void raise_to(uint64_t *known, uint64_t tick)
{
    *known = tick > *known ? tick : *known;
}

void order_note_ended(weft_stream *stream, uint64_t tick)
{
    struct order *order = enter(stream->device);
    if (!order)
        return;
    raise_to(&order->lanes[stream->slot].ended, tick);
    leave(stream->device);
}

void order_note_followed(weft_stream *stream, const weft_stream *leader, uint64_t tick)
{
    struct order *order = enter(stream->device);
    if (!order)
        return;
    raise_to(&order->lanes[stream->slot].followed[leader->slot], tick);
    leave(stream->device);
}

static uint64_t add_sources(const struct order *order, int slot, uint64_t found)
{
    found |= UINT64_C(1) << slot;
    for (int other = 0; other < MAX_STREAMS; other++)
        if (!(found >> other & 1) && order->lanes[slot].followed[other] > order->lanes[other].ended)
            found = add_sources(order, other, found);
    return found;
}

uint64_t order_sources(weft_stream *stream)
{
    const struct order *order = enter(stream->device);
    if (!order)
        return 1;
    uint64_t found = add_sources(order, stream->slot, 0);
    leave(stream->device);
    return found;
}

weft_status order_inherit(weft_device *device, struct storage *storage, int64_t bytes)
{
    const struct order *order = enter(device);
    if (!order)
        return WEFT_OK;
    bool is_noted = true;
    for (int slot = 0; slot < MAX_STREAMS; slot++) {
        const struct lane *lane = &order->lanes[slot];
        if (lane->freed > lane->ended)
            is_noted &= append_use(storage, (struct use){0, bytes, lane->freed, slot, true});
    }
    leave(device);
    return is_noted ? WEFT_OK : out_of_host_memory(sizeof(struct use));
}

void order_bequeath(weft_device *device, struct storage *storage)
{
    struct order *order = storage->is_users ? NULL : enter(device);
    for (int i = 0; order && i < storage->use_count; i++)
        raise_to(&order->lanes[storage->uses[i].slot].freed, storage->uses[i].tick);
    if (order)
        leave(device);
    free(storage->uses);
}
