/* `weft run`, `weft emit` and `weft explain`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "call.h"
#include "commands.h"
#include "files.h"
#include "print.h"

enum {
    MIN_SAMPLES = 5,
    MAX_SAMPLES = 1001,
    TIMING_MILLISECONDS = 500,
};

struct run {
    weft_device *device;
    struct call *call;
    bool is_timed;
    /* For timing: a copy of each array as it was before the first launch. */
    weft_buffer *originals[WEFT_MAX_ARGS];
};

static bool is_written(const struct call *call, const struct argument *array)
{
    for (int i = 0; i < call->count; i++) {
        const struct argument *argument = &call->arguments[i];
        if (argument->param->is_writable && (argument == array || argument->alias == array))
            return true;
    }
    return false;
}

static weft_buffer *make_buffer(struct scope *scope, void *context, const struct argument *argument,
                                const void *data)
{
    struct run *run = context;
    if (run->is_timed && is_written(run->call, argument))
        run->originals[argument - run->call->arguments] =
            own_buffer(scope, weft_buffer_new(run->device, argument->type, argument->shape, data));
    return own_buffer(scope, weft_buffer_new(run->device, argument->type, argument->shape, data));
}

static void show_results(struct scope *scope, const struct call *call, const char *folder)
{
    for (int i = 0; i < call->count; i++) {
        const struct argument *argument = &call->arguments[i];
        if (!argument->buffer || !argument->param->is_writable)
            continue;
        const char *name = argument->param->name;
        struct array array = array_read(scope, argument->buffer);
        if (folder)
            npy_save(scope, format(scope, "%s/%s.npy", folder, name), array);
        else
            array_print(scope, name, array);
    }
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Each launch starts from the same data: a kernel run on its own results may do other work. */
static double time_launch(struct scope *scope, const struct run *run)
{
    for (int i = 0; i < run->call->count; i++)
        if (run->originals[i])
            check(scope, weft_copy(run->call->arguments[i].buffer, run->originals[i]));
    check(scope, weft_wait(run->device));
    double start = milliseconds();
    call_launch(scope, run->call, run->device);
    return milliseconds() - start;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median_time(struct scope *scope, const struct run *run)
{
    struct capture *repeated_prints = capture_begin(scope);
    time_launch(scope, run);
    double times[MAX_SAMPLES], deadline = milliseconds() + TIMING_MILLISECONDS;
    int count = 0;
    while (count < MIN_SAMPLES || (count < MAX_SAMPLES && milliseconds() < deadline))
        times[count++] = time_launch(scope, run);
    capture_end(scope, repeated_prints);
    qsort(times, count, sizeof times[0], compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

enum exit_status command_run(struct scope *scope, const struct options *options)
{
    struct run run = {.call = call_parse(scope, options, 2)};
    run.is_timed = option_value(options, OPTION_TIME) != NULL;
    run.device = own_device(scope, weft_open(NULL));
    call_bind(scope, run.call, options_load(scope, options, run.device, options->operands.items[1]),
              NULL);
    call_place(scope, run.call, make_buffer, &run);
    const char *folder = option_value(options, OPTION_OUT);
    if (folder)
        folder_make(scope, folder);
    call_launch(scope, run.call, run.device);
    show_results(scope, run.call, folder);
    if (run.is_timed)
        printf("median %.3f ms\n", median_time(scope, &run));
    return STATUS_OK;
}

enum exit_status command_emit(struct scope *scope, const struct options *options)
{
    struct call *call = call_parse(scope, options, 2);
    const char *target = option_value(options, OPTION_TARGET);
    bool is_derivative = strcspn(call->name, ".") < strcspn(call->name, "<");
    if (!target && !is_derivative)
        fail_usage(scope, "'emit' needs a backend, as in --target cuda");
    target = target ? target : "weft";
    weft_module *module = options_load(scope, options, NULL, options->operands.items[1]);
    if (strcmp(target, "weft") == 0)
        call_bind_generics(scope, call, module);
    else
        call_bind(scope, call, module, NULL);
    fputs(call_emit(scope, call, target), stdout);
    return STATUS_OK;
}

/* Arrays that are only described are all apart. */
static bool shares_array(const struct call *call)
{
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].alias)
            return true;
    return false;
}

enum exit_status command_explain(struct scope *scope, const struct options *options)
{
    struct call *call = call_parse(scope, options, 2);
    const char *target = option_value(options, OPTION_TARGET);
    weft_device *device = target ? NULL : own_device(scope, weft_open(NULL));
    call_bind(scope, call, options_load(scope, options, device, options->operands.items[1]), NULL);
    if (shares_array(call) && !device)
        fail_usage(scope, "two parameters can share an array only on a device; drop --target");
    if (shares_array(call))
        call_place(scope, call, make_buffer, &(struct run){device, call});
    const char *remarks =
        call_explain(scope, call, device ? weft_device_describe(device)->backend : target);
    if (device)
        printf("On %s (%s):\n", weft_device_describe(device)->backend,
               weft_device_describe(device)->name);
    fputs(remarks, stdout);
    return STATUS_OK;
}
