/* Memory like that of Weft's buffers on the CPU: on huge pages, with starts that fall in different
 * cache sets. */
#ifndef WEFT_BENCH_PEERS_HUGE_PAGES_H
#define WEFT_BENCH_PEERS_HUGE_PAGES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    STAGGER = 4096 + 5 * 256,
    STAGGERS = 16
};

static char *allocate_array(size_t bytes)
{
    static size_t arrays;
    size_t offset = (arrays++ % STAGGERS + 1) * STAGGER;
    size_t room = (offset + bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *block = (char *)aligned_alloc(HUGE_PAGE, room);
    if (!block) {
        perror("peer");
        exit(EXIT_FAILURE);
    }
    madvise(block, room, MADV_HUGEPAGE);
    return block + offset;
}

static void free_array(void *array)
{
    free((char *)array - (uintptr_t)array % HUGE_PAGE);
}

#endif
