/* The device's memory, and the checks on each access that a kernel makes. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_MEMORY_H
#define WEFT_TESTS_CUDA_EMULATOR_MEMORY_H

#include "block.h"

namespace emulator
{
/* As a float of any width, this is a NaN. */
constexpr unsigned char GARBAGE_BYTE = 0xff;

struct Allocation {
    Word start, bytes;
    CUmemorytype type;
};

/* Gives 0 if the host has no room. */
Word allocate(Word bytes, CUmemorytype type);
bool release(Word start);
/* The one that holds all those bytes, or null. */
const Allocation *find_allocation(Word address, Word bytes);

void lay_out_shared_memory(const Launch &launch);
void reset_shared_memory();

/* The rest are for the current thread, and end the launch if the access is wrong. */
void check_access(const void *pointer, Word bytes, Access access);
void check_alignment(Word address, Word alignment, const char *space);
unsigned char *reach_global(Word address, Word bytes);
Word shared_address_of(const void *pointer);
unsigned char *reach_shared(Word address, Word bytes, Access access);

/* Nothing may use the chunk between these two. */
void start_copy(Word address);
void finish_copy(const Chunk &chunk);
/* The whole warpgroup reads the chunk from the first of these to the second. */
Chunk read_for_wgmma(Word address);
void finish_wgmma_read(const Chunk &chunk);
} // namespace emulator

#endif
