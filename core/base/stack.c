#include "base/stack.h"

#include "base/sanitizers.h"

#include <sys/mman.h>
#include <ucontext.h>

#if defined(SANITIZES_ADDRESSES) || defined(SANITIZES_THREADS)

/* These lose track of a thread that changes its stack. */
weft_status arena_try_deep(struct arena *arena, void (*work)(struct arena *, void *), void *context)
{
    return arena_try(arena, work, context);
}

#else

/* Only the pages that are reached take memory. The most is for a chain of as many operations as a
 * kernel may have. */
enum {
    MOST_STACK_BYTES = 256 << 20,
    LEAST_STACK_BYTES = 16 << 20,
    GUARD_BYTES = 64 << 10
};

struct errand {
    struct arena *arena;
    void (*work)(struct arena *, void *);
    void *context;
    weft_status status;
};

/* makecontext() passes no pointers. */
static _Thread_local struct errand *next_errand;

static void run_errand(void)
{
    struct errand *errand = next_errand;
    errand->status = arena_try(errand->arena, errand->work, errand->context);
}

static bool run_on(stack_t stack, struct errand *errand)
{
    ucontext_t caller, callee;
    if (mprotect(stack.ss_sp, GUARD_BYTES, PROT_NONE) || getcontext(&callee))
        return false;
    callee.uc_stack = stack;
    callee.uc_link = &caller;
    makecontext(&callee, run_errand, 0);
    next_errand = errand;
    bool has_run = !swapcontext(&caller, &callee);
    next_errand = NULL;
    return has_run;
}

weft_status arena_try_deep(struct arena *arena, void (*work)(struct arena *, void *), void *context)
{
    struct errand errand = {arena, work, context};
    bool has_run = false;
    for (size_t bytes = MOST_STACK_BYTES; bytes >= LEAST_STACK_BYTES && !has_run; bytes /= 4) {
        void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (start == MAP_FAILED)
            continue;
        has_run = run_on((stack_t){.ss_sp = start, .ss_size = bytes}, &errand);
        munmap(start, bytes);
    }
    return has_run ? errand.status
                   : error_set(WEFT_ERROR_MEMORY, "out of host memory for the compiler's stack");
}

#endif
