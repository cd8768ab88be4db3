/* Asynchronous copies to shared memory. Each arrives as late as it may: at its thread's wait. */
#include "memory.h"

#include <cstring>

namespace emulator
{
namespace
{
void copy(const Instruction &in, Thread *self)
{
    const Word source = self->address(in, 1);
    const Word source_bytes = self->operand(in, static_cast<int>(in.operands.size()) - 1);
    if (self->operand(in, 2) != CHUNK_BYTES || source_bytes > CHUNK_BYTES)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "cp.async.cg copies 16 bytes, from at most 16");
    Chunk chunk = {self->shared_address(in, 0), block.phase};
    check_alignment(chunk.address, CHUNK_BYTES, "shared");
    check_alignment(source, CHUNK_BYTES, "global");
    if (source_bytes)
        std::memcpy(chunk.bytes.data(), reach_global(source, source_bytes), source_bytes);
    start_copy(chunk.address);
    self->copies.uncommitted.push_back(chunk);
}

void commit(const Instruction &, Thread *self)
{
    self->copies.commit();
}

void wait(const Instruction &in, Thread *self)
{
    self->copies.wait(self->operand(in, 0), finish_copy);
}

void fence_proxy(const Instruction &, Thread *self)
{
    self->proxy_fences.push_back(block.phase);
}
} // namespace

const Form copy_forms[] = {
    {"cp.async.cg.shared.global(.L2::128B)? \\[[rl]],\\[l],n(,[rn])?", 80, ALONE, copy},
    {"cp.async.commit_group ", 80, ALONE, commit},
    {"cp.async.wait_group n", 80, ALONE, wait},
    {"fence.proxy.async(.shared::cta)? ", 90, ALONE, fence_proxy},
    {},
};
} // namespace emulator
