/* Keeps the cache's folder within its size. The folder may hold anything, so only files named as
 * the cache names them are counted or removed: 32 hexadecimal digits, then one of these. */
#ifndef WEFT_RUNTIME_EVICTION_H
#define WEFT_RUNTIME_EVICTION_H

#include <stdint.h>

#define ENTRY_SUFFIX ".weft-kernel"
#define TEMPORARY_SUFFIX ".weft-partial"

/* Removes the least recently used entries, and what killed processes left half written. In a
 * folder of thousands, only a share of the calls do, as `random` decides. */
void evict(int folder, int64_t capacity, uint64_t random);

#endif
