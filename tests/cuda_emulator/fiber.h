/* A place in the code, on a stack of its own, that can be left and resumed. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_FIBER_H
#define WEFT_TESTS_CUDA_EMULATOR_FIBER_H

#include <cstddef>

namespace emulator
{
struct Fiber {
    void *saved[5];
    bool has_started;
    /* Needed only to start it. `body` must not return. */
    char *stack;
    size_t stack_bytes;
    void (*body)();
};

void switch_fiber(Fiber &from, Fiber &to);

/* Only the pages that are touched take memory, and the lowest faults. Never freed. */
char *new_stack(size_t bytes);
} // namespace emulator

#endif
