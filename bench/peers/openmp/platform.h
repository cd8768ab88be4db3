/* Like Weft's, a peer's arrays are first touched by the threads that will use them. */
#ifndef WEFT_BENCH_PEERS_OPENMP_PLATFORM_H
#define WEFT_BENCH_PEERS_OPENMP_PLATFORM_H

#include "../huge_pages.h"
#include "../peer.h"

#include <string.h>

enum {
    PIECE = 64 << 10
};

/* NOLINTBEGIN(misc-definitions-in-headers): each library includes this once. */

void *peer_upload(const void *data, size_t bytes)
{
    char *copy = allocate_array(bytes);
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PIECE) {
        size_t length = bytes - at < PIECE ? bytes - at : PIECE;
        if (data)
            memcpy(copy + at, (const char *)data + at, length);
        else
            memset(copy + at, 0, length);
    }
    return copy;
}

void peer_free(void *array)
{
    free_array(array);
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
