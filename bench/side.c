#include "side.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 16
};

static weft_device *open_with(const char *backend, const struct variable *variable)
{
    const char *given = getenv(variable->name);
    char *saved = given ? formatted("%s", given) : NULL;
    setenv(variable->name, variable->value, true);
    weft_device *device = weft_open(backend);
    if (saved)
        setenv(variable->name, saved, true);
    else
        unsetenv(variable->name);
    free(saved);
    return device;
}

weft_device *shared_device(const char *backend, const struct variable *variable)
{
    static weft_device *devices[MAX_DEVICES];
    static const struct variable *variables[MAX_DEVICES];
    int i = 0;
    for (; devices[i]; i++)
        if (variables[i] == variable && !strcmp(weft_device_describe(devices[i])->backend, backend))
            return devices[i];
    variables[i] = variable;
    devices[i] = variable ? open_with(backend, variable) : weft_open(backend);
    if (!devices[i])
        die("%s", weft_error());
    return devices[i];
}

static weft_arg weft_argument(weft_device *device, const struct argument *argument)
{
    if (!argument->bytes)
        return argument->type == WEFT_F32 ? WEFT_ARG((float)argument->number)
                                          : WEFT_ARG((int)argument->number);
    weft_buffer *buffer = weft_buffer_new(device, argument->type, argument->shape, argument->data);
    if (!buffer)
        die("%s", weft_error());
    return WEFT_ARG(buffer);
}

struct side side_on_weft(const struct workload *workload, const struct problem *problem,
                         weft_device *device)
{
    struct side side = {workload, problem, device};
    for (int i = 0; i < problem->count; i++)
        side.args[i] = weft_argument(device, &problem->arguments[i]);
    must(weft_wait(device));
    return side;
}

void side_load_kernel(struct side *side)
{
    if (side->workload->call)
        return;
    const char *name = side->workload->name;
    side->module = weft_load(side->device, formatted("bench/kernels/%s.weft", name), NULL);
    side->kernel =
        weft_kernel_get(side->module, side->workload->kernel ? side->workload->kernel : name);
}

static struct peer_arg peer_argument(const struct peer *peer, const struct argument *argument)
{
    struct peer_arg arg = {.element_bytes = weft_type_size(argument->type),
                           .number = argument->number};
    if (argument->bytes && peer->upload)
        arg.data = peer->upload(argument->data, argument->bytes);
    for (int axis = 0; axis < argument->shape.rank; axis++)
        arg.extents[axis] = argument->shape.extents[axis];
    return arg;
}

struct side side_on_peer(const struct workload *workload, const struct problem *problem,
                         struct peer peer)
{
    struct side side = {workload, problem, .peer = peer};
    for (int i = 0; i < problem->count; i++)
        side.peer_args[i] = peer_argument(&peer, &problem->arguments[i]);
    if (peer.prepare)
        peer.prepare(side.peer_args);
    return side;
}

static weft_status call_library(const struct side *side, library_call *call)
{
    return call((weft_buffer *)side->args[0].as.buffer, side->args[1].as.buffer);
}

static void launch_kernel(const struct side *side)
{
    int launched = 0;
    do
        must(weft_launch_args(side->kernel, NULL, side->args, side->problem->count));
    while (++launched < side->workload->recorded_launches);
}

static void launch_each_row(const struct side *side)
{
    int count = side->problem->count;
    weft_arg args[WEFT_MAX_ARGS];
    memcpy(args, side->args, sizeof args);
    for (int row = 0; row < side->problem->arguments[0].shape.extents[0]; row++) {
        args[count] = WEFT_ARG(row);
        must(weft_launch_args(side->kernel, NULL, args, count + 1));
    }
}

void side_record(struct side *side)
{
    if (!side->workload->recorded_launches)
        return;
    must(weft_record_begin(side->device));
    launch_kernel(side);
    side->recording = weft_record_end(side->device);
    if (!side->recording)
        die("%s", weft_error());
}

static void launch(const struct side *side)
{
    if (!side->device)
        side->peer.run(side->peer_args);
    else if (side->workload->call)
        must(call_library(side, side->workload->call));
    else if (side->recording)
        must(weft_replay(side->recording));
    else if (side->workload->launches_each_row)
        launch_each_row(side);
    else
        launch_kernel(side);
}

static void finish(const struct side *side)
{
    if (side->device)
        must(weft_wait(side->device));
    else
        side->peer.wait();
}

static void reset(const struct side *side)
{
    if (side->device)
        must(call_library(side, side->workload->reset));
    else if (side->peer.reset)
        side->peer.reset(side->peer_args);
    finish(side);
}

static double time_launches(const struct side *side, long count)
{
    double start = seconds_now();
    for (long i = 0; i < count; i++)
        launch(side);
    finish(side);
    return seconds_now() - start;
}

double side_run(const struct side *side, long count)
{
    if (!side->workload->reset)
        return time_launches(side, count);
    double seconds = 0;
    for (long i = 0; i < count; i++) {
        reset(side);
        seconds += time_launches(side, 1);
    }
    return seconds;
}

void *side_read(const struct side *side, int index)
{
    size_t bytes = side->problem->arguments[index].bytes;
    void *array = new_array(bytes);
    if (side->device)
        must(weft_read(side->args[index].as.buffer, array, bytes));
    else
        side->peer.download(array, side->peer_args[index].data, bytes);
    return array;
}

void side_free(struct side *side)
{
    for (int i = 0; i < side->problem->count; i++) {
        if (side->args[i].kind == WEFT_ARG_BUFFER)
            weft_buffer_free((weft_buffer *)side->args[i].as.buffer);
        if (side->peer_args[i].data)
            side->peer.release(side->peer_args[i].data);
    }
    weft_recording_free(side->recording);
    weft_module_free(side->module);
}
