/* Runs a launch, with a fiber for each thread of a block. Each warp goes as far as it can before
 * the next starts, and their order turns around at each barrier and each block. */
#include "block.h"

#include "fiber.h"
#include "memory.h"

#include <algorithm>
#include <cfenv>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace emulator
{
Block block;

namespace
{
Fiber scheduler, fibers[MAX_THREADS];
void *first_frames[MAX_THREADS];
std::vector<void *> parameters;
int warp_arrivals[MAX_THREADS / WARP], warpgroup_arrivals[MAX_THREADS / WARPGROUP];
CUresult failure;
char failure_reason[512];

void suspend(decltype(Thread::state) state)
{
    block.current->state = state;
    switch_fiber(fibers[block.current->index], scheduler);
}

[[noreturn]] void run_thread_of_each_block()
{
    first_frames[block.current->index] = __builtin_frame_address(0);
    for (;;) {
        block.launch->kernel->start(parameters.data());
        const InFlight &products = block.current->products;
        if (!products.uncommitted.empty() ||
            std::any_of(products.groups.begin(), products.groups.end(),
                        [](const auto &group) { return !group.empty(); }))
            fail(CUDA_ERROR_LAUNCH_FAILED, "it ends with a wgmma that no wait_group has covered");
        suspend(Thread::ENDED);
    }
}

/* NVIDIA's compiler inlines each call, so one asm statement can be many instructions. */
Word trace_calls(const Thread &thread)
{
    Word path = 0;
    for (auto *frame = static_cast<void **>(thread.site.frame); frame != first_frames[thread.index];
         frame = static_cast<void **>(frame[0]))
        path = path * 0x100000001b3 + reinterpret_cast<Word>(frame[1]);
    return path;
}

void check_together(const Thread *threads, int count, const char *what)
{
    const Thread &self = *block.current;
    for (const Thread *other = threads; other < threads + count; other++)
        if (other->instruction != self.instruction || other->call_path != self.call_path)
            fail(CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "it is at %s, but thread %d is elsewhere, at %s:%d", what, other->index,
                 other->site.file, other->site.line);
}

/* The last thread to arrive runs it for all. */
void run_together(const Instruction &instruction)
{
    Thread &self = *block.current;
    self.instruction = &instruction;
    self.call_path = trace_calls(self);
    const int count = instruction.form->threads;
    int &arrivals = (count == WARP ? warp_arrivals : warpgroup_arrivals)[self.index / count];
    if (++arrivals < count)
        return suspend(Thread::AT_INSTRUCTION);
    arrivals = 0;
    Thread *threads = &self - self.index % count;
    check_together(threads, count, instruction.name.c_str());
    instruction.form->run(instruction, threads);
    for (int i = 0; i < count; i++)
        threads[i].state = Thread::READY;
}

void run_instruction(const Instruction &instruction, Thread &self)
{
    if (instruction.guard >= 0 &&
        (self.registers[instruction.guard] != 0) == instruction.is_guard_negated)
        return;
    if (instruction.form->threads == ALONE)
        instruction.form->run(instruction, &self);
    else
        run_together(instruction);
}

void move_output(const Register &of, void *variable, Word &value, Access access)
{
    const size_t bytes = of.kind == 'h' ? 2 : of.kind == 'r' || of.kind == 'f' ? 4 : 8;
    check_access(variable, bytes, access);
    if (access == Access::WRITE) {
        std::memcpy(variable, &value, bytes);
    } else {
        value = 0;
        std::memcpy(&value, variable, bytes);
    }
}

void run_asm(Site site, int number, va_list operands)
{
    const Statement &statement = (*block.launch->statements)[number];
    const size_t count = statement.registers.size();
    Thread &self = *block.current;
    self.site = site;
    self.registers.resize(2 * count); /* the second half keeps the outputs' addresses */
    Word *values = self.registers.data();
    for (size_t i = 0; i < count; i++) {
        const Register &of = statement.registers[i];
        const Word given = of.usage == '.' || of.usage == '#' ? 0 : va_arg(operands, Word);
        values[i] = of.usage == 'i' ? given : of.initial;
        values[count + i] = of.usage == 'i' ? 0 : given;
        if (of.usage == '+')
            move_output(of, reinterpret_cast<void *>(given), values[i], Access::READ);
    }
    for (const Instruction &instruction : statement.instructions)
        run_instruction(instruction, self);
    for (size_t i = 0; i < count && values[count + i]; i++)
        move_output(statement.registers[i], reinterpret_cast<void *>(values[count + i]), values[i],
                    Access::WRITE);
    self.site = {};
}

void synchronize_warp(Site site, unsigned mask)
{
    static const Form form = {"", 0, WARP, [](const Instruction &, Thread *) {}};
    static const Instruction instruction = {"__syncwarp", &form};
    block.current->site = site;
    if (mask != ~0U)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "the emulator synchronizes only whole warps");
    run_together(instruction);
    block.current->site = {};
}

void synchronize_block(Site site)
{
    Thread &self = *block.current;
    self.site = site;
    self.call_path = trace_calls(self);
    suspend(Thread::AT_BARRIER);
    self.site = {};
}

constexpr Services services = {
    check_access,
    [](const void *address) {
        fail(CUDA_ERROR_MISALIGNED_ADDRESS, "%p is misaligned for its type", address);
    },
    run_asm,
    synchronize_block,
    synchronize_warp,
    [] { block.has_used_fences = true; },
    let_others_run,
    shared_address_of,
};

Index unflatten(Word index, Index size)
{
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
            static_cast<unsigned>(index / size.x / size.y)};
}

bool run_if_ready(int index)
{
    if (failure || index >= block.thread_count || block.threads[index].state != Thread::READY)
        return false;
    block.current = &block.threads[index];
    block.launch->module->thread = unflatten(index, block.launch->block_size);
    switch_fiber(scheduler, fibers[index]);
    return true;
}

/* Runs `count` threads, a warp or a warpgroup at a time, until none can go on. */
bool run_ahead(int first, int count, bool is_backwards)
{
    const int step = count > WARPGROUP ? WARPGROUP : count > WARP ? WARP : 1;
    const int parts = (count + step - 1) / step;
    for (bool has_run = false;; has_run = true) {
        bool has_moved = false;
        for (int i = 0; i < parts; i++) {
            const int start = first + (is_backwards ? parts - 1 - i : i) * step;
            has_moved |= step == 1 ? run_if_ready(start) : run_ahead(start, step, is_backwards);
        }
        if (!has_moved)
            return has_run;
    }
}

Thread *find_thread(decltype(Thread::state) state)
{
    Thread *end = block.threads + block.thread_count;
    Thread *found = std::find_if(block.threads, end, [=](auto &t) { return t.state == state; });
    return found == end ? nullptr : found;
}

void wake(decltype(Thread::state) state)
{
    for (int i = 0; i < block.thread_count; i++)
        if (block.threads[i].state == state)
            block.threads[i].state = Thread::READY;
}

void report_stuck(Thread &thread, const char *what, int count)
{
    block.current = &thread;
    failure = CUDA_ERROR_ILLEGAL_INSTRUCTION;
    std::snprintf(failure_reason, sizeof failure_reason, "not all %d threads reach this %s", count,
                  what);
}

/* As on a GPU, a barrier does not wait for threads that have ended. */
void pass_barrier(Thread &first)
{
    for (const Thread *other = &first; other < block.threads + block.thread_count; other++)
        if (other->state == Thread::AT_BARRIER && other->call_path != first.call_path)
            report_stuck(first, "__syncthreads", block.thread_count);
    wake(Thread::AT_BARRIER);
    block.phase++;
    block.has_used_fences = false;
}

void start_block()
{
    block.phase = 1;
    block.has_used_fences = false;
    std::fill(std::begin(warp_arrivals), std::end(warp_arrivals), 0);
    std::fill(std::begin(warpgroup_arrivals), std::end(warpgroup_arrivals), 0);
    reset_shared_memory();
    for (Thread *thread = block.threads; thread < block.threads + block.thread_count; thread++) {
        thread->state = Thread::READY;
        thread->site = {};
        thread->has_wgmma_fence = false;
        thread->proxy_fences.clear();
        for (InFlight *queue : {&thread->copies, &thread->products}) {
            queue->uncommitted.clear();
            queue->groups.clear();
        }
    }
}

void run_block(Word number)
{
    block.launch->module->block = unflatten(number, block.launch->grid_size);
    start_block();
    while (!failure && run_ahead(0, block.thread_count, (number + block.phase) % 2 == 0) &&
           !failure) {
        if (find_thread(Thread::POLLING))
            wake(Thread::POLLING);
        else if (Thread *stuck = find_thread(Thread::AT_INSTRUCTION))
            report_stuck(*stuck, stuck->instruction->name.c_str(),
                         stuck->instruction->form->threads);
        else if (Thread *waiting = find_thread(Thread::AT_BARRIER))
            pass_barrier(*waiting);
    }
}

void start_launch(const Launch &launch)
{
    static std::vector<Thread> threads(MAX_THREADS);
    const Index size = launch.block_size;
    block = {&launch, threads.data(), nullptr, static_cast<int>(size.x * size.y * size.z)};
    for (int i = 0; i < block.thread_count; i++) {
        threads[i].index = i;
        if (!threads[i].stack)
            threads[i].stack = new_stack(STACK_BYTES);
        fibers[i] = {{}, false, threads[i].stack, STACK_BYTES, run_thread_of_each_block};
    }
    parameters.clear();
    for (const auto &parameter : launch.parameters)
        parameters.push_back(const_cast<char *>(parameter.data()));
    launch.module->services = &services;
    launch.module->block_size = size;
    launch.module->grid_size = launch.grid_size;
    lay_out_shared_memory(launch);
    failure = CUDA_SUCCESS;
}

std::string describe_failure()
{
    using std::to_string;
    const Site &site = block.current->site;
    const Index at = block.launch->module->block;
    return (site.file ? site.file + (":" + to_string(site.line)) + ": " : "") + "thread " +
           to_string(block.current->index) + " of block (" + to_string(at.x) + ", " +
           to_string(at.y) + ", " + to_string(at.z) + ") of " + block.launch->kernel->name + ": " +
           failure_reason;
}
} // namespace

void let_others_run()
{
    suspend(Thread::POLLING);
}

void fail(CUresult result, const char *format, ...) /* NOLINT(cert-dcl50-cpp): as printf */
{
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(failure_reason, sizeof failure_reason, format, arguments);
    va_end(arguments);
    failure = result;
    for (;;)
        suspend(Thread::ENDED);
}

CUresult run_launch(const Launch &launch, std::string &message)
{
    std::fenv_t callers_mode;
    std::fegetenv(&callers_mode);
    std::fesetenv(FE_DFL_ENV);
    start_launch(launch);
    const Index grid = launch.grid_size;
    for (Word number = 0; number < Word{grid.x} * grid.y * grid.z && !failure; number++)
        run_block(number);
    std::fesetenv(&callers_mode);
    if (failure)
        message = describe_failure();
    return failure;
}
} // namespace emulator
