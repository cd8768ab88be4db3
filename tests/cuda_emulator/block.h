/* The block that is running. Launches take turns, and so do their blocks and threads. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_BLOCK_H
#define WEFT_TESTS_CUDA_EMULATOR_BLOCK_H

#include "ptx.h"

#include <array>
#include <cuda.h>
#include <deque>

namespace emulator
{
enum {
    MAX_THREADS = 1024,
    STACK_BYTES = 1 << 20,
    CHUNK_BYTES = 16
};

/* A piece of shared memory that an asynchronous instruction is still to write, or has read. */
struct Chunk {
    Word address;
    unsigned phase; /* in which the instruction was issued */
    std::array<unsigned char, CHUNK_BYTES> bytes;
};

struct InFlight {
    std::vector<Chunk> uncommitted;
    std::deque<std::vector<Chunk>> groups; /* the oldest first */

    void commit()
    {
        groups.push_back(std::move(uncommitted));
        uncommitted.clear();
    }

    void wait(Word groups_left, void (*finish)(const Chunk &))
    {
        for (; groups.size() > groups_left; groups.pop_front())
            for (const Chunk &chunk : groups.front())
                finish(chunk);
    }
};

struct Thread {
    enum {
        READY,
        POLLING,
        AT_INSTRUCTION,
        AT_BARRIER,
        ENDED
    } state;
    int index;
    char *stack;
    Site site; /* of the asm statement or barrier that it is in, or zeros */
    Word call_path;
    const Instruction *instruction;
    std::vector<Word> registers; /* of that statement */

    InFlight copies;
    std::vector<unsigned> proxy_fences; /* the phase of each */
    /* A warpgroup's first thread keeps these. */
    InFlight products;
    bool has_wgmma_fence;

    Word &operand(const Instruction &of, int place, int element = 0)
    {
        return registers[of.operands[place][element]];
    }

    Word address(const Instruction &of, int place)
    {
        return operand(of, place) + (of.operands[place].size() > 1 ? operand(of, place, 1) : 0);
    }

    /* These have 32 bits, and wrap. */
    Word shared_address(const Instruction &of, int place)
    {
        return static_cast<unsigned>(address(of, place));
    }
};

struct Launch {
    Module *module;
    const std::vector<Statement> *statements;
    const Kernel *kernel;
    Index grid_size, block_size;
    unsigned dynamic_shared_bytes;
    std::vector<std::vector<char>> parameters;
};

struct Block {
    const Launch *launch;
    Thread *threads, *current;
    int thread_count;
    unsigned phase;       /* from 1; each barrier starts the next */
    bool has_used_fences; /* in this phase, which may order warps with no barrier */
};

extern Block block;

/* On failure, `message` says where and why. */
CUresult run_launch(const Launch &launch, std::string &message);

/* For the current thread. `fail` ends the launch, and runs no destructors. */
[[noreturn]] __attribute__((format(printf, 2, 3))) void fail(CUresult result, const char *format,
                                                             ...);
void let_others_run();
} // namespace emulator

#endif
