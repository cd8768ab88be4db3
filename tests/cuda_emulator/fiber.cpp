/* <ucontext.h> makes a system call at each switch, so it only starts a fiber. */
#include "fiber.h"

#include <new>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace emulator
{
/* The compiler's jump may not be in the function that it goes back to. */
[[gnu::noinline]] static void enter(Fiber &fiber)
{
    if (fiber.has_started)
        __builtin_longjmp(fiber.saved, 1);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {fiber.stack, 0, fiber.stack_bytes};
    context.uc_link = nullptr;
    makecontext(&context, fiber.body, 0);
    setcontext(&context);
}

void switch_fiber(Fiber &from, Fiber &to)
{
    from.has_started = true;
    if (!__builtin_setjmp(from.saved))
        enter(to);
}

char *new_stack(size_t bytes)
{
    void *stack = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, getpagesize(), PROT_NONE))
        throw std::bad_alloc();
    return static_cast<char *>(stack);
}
} // namespace emulator
