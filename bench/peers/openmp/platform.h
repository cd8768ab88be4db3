/* A peer's arrays get what Weft's get: huge pages, starts that fall in different cache sets, and a
 * first touch by the threads that will use them. */
#ifndef WEFT_BENCH_PEERS_OPENMP_PLATFORM_H
#define WEFT_BENCH_PEERS_OPENMP_PLATFORM_H

#include "../peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    STAGGER = 4096 + 5 * 256,
    PIECE = 64 << 10
};

/* NOLINTBEGIN(misc-definitions-in-headers): each library includes this once. */

void *peer_upload(const void *data, size_t bytes)
{
    static size_t uploads;
    size_t offset = ++uploads * STAGGER;
    size_t room = (offset + bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *block = aligned_alloc(HUGE_PAGE, room);
    if (!block) {
        perror("peer");
        exit(EXIT_FAILURE);
    }
    madvise(block, room, MADV_HUGEPAGE);
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PIECE)
        memcpy(block + offset + at, (const char *)data + at,
               bytes - at < PIECE ? bytes - at : PIECE);
    return block + offset;
}

void peer_download(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

/* A parallel loop has ended by the time it returns. */
void peer_wait(void)
{
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif
