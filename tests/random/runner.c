/* Runs one random program in Weft and in C, and compares them.
 *
 *     runner PROGRAM.weft ORACLE.so [--no-subnormals]
 *     runner --against-plain PROGRAM.weft...   compare with WEFT_OPTIMIZE=0 instead
 *     runner --probe                           only open the device
 *
 * Each buffer is a view into a larger block, and whole blocks are compared, so that a stray store
 * shows. The first line printed names the outcome. Exits with 0, 1, or 77 for a skip. */
#include "against_plain.h"
#include "data.h"
#include "script.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

struct block {
    char *host; /* the oracle's copy */
    size_t count;
    weft_buffer *whole, *view;
};

struct trial {
    weft_device *device;
    weft_module *module;
    struct data_source source;
    struct block blocks[MAX_ARGUMENTS];
    struct view views[MAX_ARGUMENTS];
    weft_arg args[MAX_ARGUMENTS];
    bool has_faulted;
};

static int stored_axis(const struct argument *argument, int axis)
{
    return argument->is_transposed ? argument->rank - 1 - axis : axis;
}

static struct view host_view(const struct argument *argument, char *block)
{
    struct view view = {block};
    long stride = (long)argument->size;
    for (int stored = argument->rank - 1; stored >= 0; stored--) {
        int number = stored_axis(argument, stored);
        struct axis axis = argument->axes[number];
        view.at += axis.start * stride;
        view.extents[number] = axis.extent;
        view.strides[number] = axis.step * stride;
        stride *= axis.room;
    }
    return view;
}

static void make_buffers(struct trial *trial, const struct argument *argument, struct block *block)
{
    weft_shape shape = {argument->rank}, order = {argument->rank};
    for (int axis = 0; axis < argument->rank; axis++) {
        order.extents[axis] = stored_axis(argument, axis);
        shape.extents[order.extents[axis]] = argument->axes[axis].room;
    }
    weft_type type = weft_type_get(trial->module, argument->type, argument->size);
    block->whole = weft_buffer_new(trial->device, type, shape, block->host);
    block->view = weft_buffer_permute(block->whole, order);
    for (int number = 0; number < argument->rank; number++) {
        weft_buffer *wider = block->view;
        block->view = script_slice(wider, number, argument->axes[number]);
        weft_buffer_free(wider);
    }
}

static weft_arg by_value(const struct argument *argument, const char *bytes)
{
    if (argument->type[0] == 'S')
        return (weft_arg){WEFT_ARG_STRUCT, .as.data = bytes, .bytes = argument->size};
    enum type type = argument->fields[0].type;
    long double value = data_value(type, bytes);
    if (type >= TYPE_F16)
        return WEFT_ARG((double)value);
    if (type == TYPE_BOOL)
        return WEFT_ARG((bool)value);
    return value < 0 ? WEFT_ARG((int64_t)value) : WEFT_ARG((uint64_t)value);
}

static void prepare(struct trial *trial, const struct argument *argument, int number)
{
    struct block *block = &trial->blocks[number];
    *block = (struct block){.count = 1};
    if (argument->has_twin) {
        trial->views[number] = trial->views[argument->twin];
        trial->args[number] = trial->args[argument->twin];
        return;
    }
    for (int axis = 0; axis < argument->rank; axis++)
        block->count *= (size_t)argument->axes[axis].room;
    block->host = calloc(block->count, argument->size);
    data_fill(&trial->source, argument, block->host, block->count);
    watch(block->host, block->count * argument->size);
    trial->views[number] = host_view(argument, block->host);
    if (argument->is_buffer)
        make_buffers(trial, argument, block);
    trial->args[number] =
        argument->is_buffer ? WEFT_ARG(block->view) : by_value(argument, block->host);
}

static int report(const char *text, int status)
{
    puts(text);
    return status;
}

/* A slip can make a constant index wrong, which Weft refuses even where it would never run. */
static int report_refusal(void)
{
    if (strstr(weft_error(), "is out of range for '"))
        return report("a constant index is out of range", EXIT_SKIPPED);
    if (strstr(weft_error(), "work-items, but this device's limit is"))
        return report("the group is too large for the device", EXIT_SKIPPED);
    return report(weft_error(), EXIT_FAILURE);
}

static bool block_matches(const struct block *block, const struct argument *argument, int number)
{
    size_t bytes = block->count * argument->size;
    char *found = malloc(bytes);
    bool matches = weft_read(block->whole, found, bytes)
                       ? report(weft_error(), false)
                       : data_match(argument, number, found, block->host, block->count);
    free(found);
    return matches;
}

static int launch_and_compare(struct trial *trial, const struct launch *launch)
{
    if (findings.subnormal && trial->source.avoids_subnormals)
        return report("the program meets a subnormal", EXIT_SKIPPED);
    if (weft_launch_args(weft_kernel_get(trial->module, "fuzz"), NULL, trial->args, launch->count))
        return report_refusal();
    weft_status status = weft_wait(trial->device);
    trial->has_faulted |= findings.fault;
    if (findings.fault && status == WEFT_OK)
        return report("an index out of range went unreported", EXIT_FAILURE);
    if (findings.fault && status == WEFT_ERROR_KERNEL)
        return EXIT_SUCCESS;
    /* The interpreter reports a division by zero, and goes on with its defined result. */
    if (status && !(findings.division_by_zero && strstr(weft_error(), "division by zero"))) {
        puts("a failure that the oracle did not meet");
        return report(weft_error(), EXIT_FAILURE);
    }
    for (int i = 0; i < launch->count; i++)
        if (trial->blocks[i].whole && !block_matches(&trial->blocks[i], &launch->arguments[i], i))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static int run_launch(struct trial *trial, const struct program *program, int number)
{
    const struct launch *launch = &program->launches[number];
    for (int i = 0; i < launch->count; i++)
        prepare(trial, &launch->arguments[i], i);
    findings.fault = findings.division_by_zero = findings.long_run = false;
    const char *refusal = run_oracle(program, trial->views);
    unwatch_all();
    /* Any other refusal is the generator's mistake, or the reducer's. */
    int status = refusal ? report(refusal, findings.long_run ? EXIT_SKIPPED : EXIT_FAILURE)
                         : launch_and_compare(trial, launch);
    if (status == EXIT_FAILURE)
        printf("in launch %d\n", number);
    for (int i = 0; i < launch->count; i++) {
        free(trial->blocks[i].host);
        weft_buffer_free(trial->blocks[i].whole);
        weft_buffer_free(trial->blocks[i].view);
    }
    return status;
}

static int run_program(struct trial *trial, const struct program *program)
{
    if (!trial->module)
        return report_refusal();
    for (int number = 0; number < program->launch_count; number++) {
        /* The same data, whichever launches the reducer has dropped. */
        trial->source.state = program->seed;
        int status = run_launch(trial, program, number);
        if (status)
            return status;
    }
    return report(trial->has_faulted ? "both met a fault" : "the results match", EXIT_SUCCESS);
}

static int probe_device(void)
{
    weft_device *device = weft_open(NULL);
    int status = device ? EXIT_SUCCESS : report(weft_error(), EXIT_SKIPPED);
    weft_close(device);
    return status;
}

static int run_pair(weft_device *device, char **paths, bool avoids_subnormals)
{
    void *oracle = dlopen(paths[1], RTLD_NOW);
    const struct program *program = oracle ? dlsym(oracle, "program") : NULL;
    if (!program)
        return report(dlerror(), 2);
    findings.subnormal = false;
    struct trial trial = {device, .source.avoids_subnormals = avoids_subnormals};
    trial.module = weft_load(device, paths[0], NULL);
    int status = run_program(&trial, program);
    weft_module_free(trial.module);
    return status;
}

/* Opening a GPU can take seconds, so one run may serve many programs. It then names each. */
int main(int count, char **arguments)
{
    if (count == 2 && !strcmp(arguments[1], "--probe"))
        return probe_device();
    if (count > 2 && !strcmp(arguments[1], "--against-plain"))
        return run_against_plain(arguments + 2, count - 2);
    bool avoids_subnormals = !strcmp(arguments[count - 1], "--no-subnormals");
    count -= avoids_subnormals;
    if (count < 3 || count % 2 == 0)
        return report("usage: runner PROGRAM.weft ORACLE.so... [--no-subnormals]", 2);
    weft_device *device = weft_open(NULL);
    int worst = EXIT_SUCCESS;
    for (int i = 1; i < count; i += 2) {
        if (count > 3)
            printf("%s: ", arguments[i]);
        int status = run_pair(device, arguments + i, avoids_subnormals);
        worst = worst == EXIT_SUCCESS || (status && worst == EXIT_SKIPPED) ? status : worst;
        fflush(stdout);
    }
    weft_close(device);
    return worst;
}
