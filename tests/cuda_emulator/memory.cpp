/* Global memory is the host's. Shared memory is one window, with the history of each byte. */
#include "memory.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

namespace emulator
{
namespace
{
enum {
    ALLOCATION_ALIGNMENT = 256,
    WINDOW_BYTES = 512 << 10,
    RESERVED_BYTES = 1024,
    SEVERAL_WARPS = -1
};

struct History {
    unsigned write_phase, read_phase; /* 0 for never */
    unsigned earlier_fences;          /* how many proxy fences the writer had made */
    short writer;
    signed char reading_warp;
    enum : char {
        UNALLOCATED,
        IDLE,
        AWAITING_COPY
    } state;
};

std::map<Word, Allocation, std::greater<>> allocations;
alignas(1024) unsigned char window[WINDOW_BYTES];
History histories[WINDOW_BYTES];
std::vector<std::pair<Word, Word>> shared_arrays; /* the address and size of each */

/* Leaves a gap before the array, and aligns it no better than it asked for. */
Word place_array(Word &end, Word bytes, Word alignment)
{
    const Word address = ((end + CHUNK_BYTES + alignment - 1) / alignment | 1) * alignment;
    shared_arrays.emplace_back(address, bytes);
    end = address + bytes;
    return address;
}

void report_race(Word address, const char *own_use, const char *others_use)
{
    if (!block.has_used_fences)
        fail(CUDA_ERROR_LAUNCH_FAILED,
             "it %s shared address %#llx, which another warp %s with no __syncthreads between",
             own_use, address, others_use);
}

void note_read(Word address, int warp)
{
    History &history = histories[address];
    if (history.write_phase == block.phase && history.writer / WARP != warp)
        report_race(address, "reads", "wrote");
    const bool is_shared = history.read_phase == block.phase && history.reading_warp != warp;
    history.reading_warp = static_cast<signed char>(is_shared ? SEVERAL_WARPS : warp);
    history.read_phase = block.phase;
}

/* Two writes are no race, since tiles that overlap store the same value twice. */
void note_write(Word address)
{
    History &history = histories[address];
    const Thread &self = *block.current;
    if (history.read_phase == block.phase && history.reading_warp != self.index / WARP)
        report_race(address, "writes", "read");
    history.write_phase = block.phase;
    history.writer = static_cast<short>(self.index);
    history.earlier_fences = self.proxy_fences.size();
}

void check_usable(Word address)
{
    if (address >= WINDOW_BYTES || histories[address].state == History::UNALLOCATED)
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, "shared address %#llx is outside every array", address);
    if (histories[address].state == History::AWAITING_COPY)
        fail(CUDA_ERROR_LAUNCH_FAILED,
             "it uses shared address %#llx before thread %d has waited for its cp.async there",
             address, histories[address].writer);
}

void check_proxy_fence(Word address)
{
    const History &history = histories[address];
    const std::vector<unsigned> &fences = block.threads[history.writer].proxy_fences;
    if (history.write_phase &&
        (fences.size() <= history.earlier_fences || fences[history.earlier_fences] == block.phase))
        fail(CUDA_ERROR_LAUNCH_FAILED,
             "wgmma reads shared address %#llx, but since thread %d wrote it, that thread has not "
             "run fence.proxy.async and then __syncthreads",
             address, history.writer);
}

bool is_within(Word address, const void *start, Word bytes)
{
    return address - reinterpret_cast<Word>(start) < bytes;
}
} // namespace

Word allocate(Word bytes, CUmemorytype type)
{
    void *memory = nullptr;
    if (posix_memalign(&memory, ALLOCATION_ALIGNMENT, bytes))
        return 0;
    const Word start = reinterpret_cast<Word>(std::memset(memory, GARBAGE_BYTE, bytes));
    allocations[start] = {start, bytes, type};
    return start;
}

bool release(Word start)
{
    if (!allocations.erase(start))
        return false;
    std::free(reinterpret_cast<void *>(start));
    return true;
}

const Allocation *find_allocation(Word address, Word bytes)
{
    const auto below = allocations.lower_bound(address);
    if (below == allocations.end())
        return nullptr;
    const Allocation &found = below->second;
    return bytes <= found.bytes && address - found.start <= found.bytes - bytes ? &found : nullptr;
}

void lay_out_shared_memory(const Launch &launch)
{
    for (const auto &[address, bytes] : shared_arrays)
        std::fill_n(histories + address, bytes, History{});
    shared_arrays.clear();
    Word end = RESERVED_BYTES;
    Word dynamic_alignment = CHUNK_BYTES;
    for (SharedArray *array = launch.module->shared_arrays; array; array = array->next)
        if (array->bytes)
            array->address = window + place_array(end, array->bytes, array->alignment);
        else
            dynamic_alignment = std::max(dynamic_alignment, array->alignment);
    const Word dynamic = place_array(end, launch.dynamic_shared_bytes, dynamic_alignment);
    for (SharedArray *array = launch.module->shared_arrays; array; array = array->next)
        if (!array->bytes)
            array->address = window + dynamic;
}

void reset_shared_memory()
{
    for (const auto &[address, bytes] : shared_arrays) {
        std::memset(window + address, GARBAGE_BYTE, bytes);
        std::fill_n(histories + address, bytes, History{0, 0, 0, 0, 0, History::IDLE});
    }
}

void check_access(const void *pointer, Word bytes, Access access)
{
    const Word address = reinterpret_cast<Word>(pointer);
    const Module &module = *block.launch->module;
    if (is_within(address, block.current->stack, STACK_BYTES) ||
        is_within(address, module.image_start, module.image_end - module.image_start))
        return;
    if (is_within(address, window, WINDOW_BYTES))
        reach_shared(shared_address_of(pointer), bytes, access);
    else
        reach_global(address, bytes);
}

void check_alignment(Word address, Word alignment, const char *space)
{
    if (address % alignment)
        fail(CUDA_ERROR_MISALIGNED_ADDRESS, "%s address %#llx is not a multiple of %llu", space,
             address, alignment);
}

unsigned char *reach_global(Word address, Word bytes)
{
    if (!find_allocation(address, bytes))
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, "%llu bytes at %#llx are outside every allocation", bytes,
             address);
    return reinterpret_cast<unsigned char *>(address);
}

Word shared_address_of(const void *pointer)
{
    if (!is_within(reinterpret_cast<Word>(pointer), window, WINDOW_BYTES))
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, "%p does not point to shared memory", pointer);
    return static_cast<const unsigned char *>(pointer) - window;
}

unsigned char *reach_shared(Word address, Word bytes, Access access)
{
    for (Word at = address; at < address + bytes; at++) {
        check_usable(at);
        if (access == Access::READ)
            note_read(at, block.current->index / WARP);
        else if (access == Access::WRITE)
            note_write(at);
    }
    return window + address;
}

void start_copy(Word address)
{
    std::memset(reach_shared(address, CHUNK_BYTES, Access::WRITE), GARBAGE_BYTE, CHUNK_BYTES);
    for (int i = 0; i < CHUNK_BYTES; i++)
        histories[address + i].state = History::AWAITING_COPY;
}

void finish_copy(const Chunk &chunk)
{
    for (int i = 0; i < CHUNK_BYTES; i++)
        histories[chunk.address + i].state = History::IDLE;
    std::memcpy(reach_shared(chunk.address, CHUNK_BYTES, Access::WRITE), chunk.bytes.data(),
                CHUNK_BYTES);
}

Chunk read_for_wgmma(Word address)
{
    Chunk chunk = {address, block.phase};
    for (Word at = address; at < address + CHUNK_BYTES; at++) {
        check_usable(at);
        check_proxy_fence(at);
        note_read(at, SEVERAL_WARPS);
        chunk.bytes[at - address] = window[at];
    }
    return chunk;
}

void finish_wgmma_read(const Chunk &chunk)
{
    for (Word at = chunk.address; at < chunk.address + CHUNK_BYTES; at++) {
        const History &history = histories[at];
        if (window[at] != chunk.bytes[at - chunk.address] || history.write_phase > chunk.phase)
            fail(CUDA_ERROR_LAUNCH_FAILED,
                 "thread %d wrote shared address %#llx while a wgmma was reading it",
                 history.writer, at);
        note_read(at, SEVERAL_WARPS);
    }
}
} // namespace emulator
