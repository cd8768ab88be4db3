#include "trials.h"

#include "../api/census.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    /* A type, the trace or a driver's instance is kept for good, but only once. */
    MOST_RUNS_THAT_KEEP = 4
};

static const char untouched[] = "an earlier error";

struct props props;
static long granted, failures;
static bool refuses_the_rest, has_retried;

#define ASSERT(condition, format, ...)                                   \
    cr_assert(condition, "with request %ld refused%s: " format, granted, \
              refuses_the_rest ? ", and all after it" : "", __VA_ARGS__)

void trial_begins(void)
{
    error_set(WEFT_ERROR_ARGUMENT, untouched);
    rations_start(granted, refuses_the_rest);
}

bool step_has_failed(int line)
{
    ASSERT(rations_refused() && !has_retried, "line %d failed with memory to spare: %s", line,
           weft_error());
    ASSERT(error_status() == WEFT_ERROR_MEMORY && strstr(weft_error(), "memory"),
           "line %d gave status %d: %s", line, error_status(), weft_error());
    failures++;
    has_retried = true;
    return refuses_the_rest;
}

bool read_fails(const weft_buffer *buffer, const int *expected, size_t bytes, int line)
{
    int found[16];
    cr_assert(bytes <= sizeof found);
    if (weft_read(buffer, found, bytes))
        return true;
    ASSERT(!memcmp(found, expected, bytes), "line %d read wrong values", line);
    return false;
}

static void free_props(void)
{
    if (device && has_retried && refuses_the_rest)
        weft_recording_free(weft_record_end(device)); /* if the story ended in one */
    weft_module_free(props.module);
    weft_stream_free(props.stream);
    weft_stream_free(props.wrapped);
    weft_buffer_free(props.x);
    weft_buffer_free(props.y);
    weft_buffer_free(props.z);
    weft_buffer_free(props.view);
    weft_event_free(props.start);
    weft_event_free(props.stop);
    weft_recording_free(props.recording);
    weft_pinned_free(props.pinned);
    free(props.text);
    free(props.header.text);
    free(props.header.cpu_code);
    free(props.header.files);
    props = (struct props){0};
}

static void expect_device_to_work(void)
{
    int value = 0;
    weft_status left_over = weft_wait(device);
    ASSERT(!left_over || (has_retried && left_over != WEFT_ERROR_SYSTEM), "%s", weft_error());
    weft_buffer *one = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(), NULL);
    bool has_failed = weft_fill(one, 7) || weft_read(one, &value, sizeof value);
    ASSERT(!has_failed && value == 7, "the device no longer works: %s", weft_error());
    weft_buffer_free(one);
}

/* Tells whether a request was refused. */
static bool tell(void (*story)(void))
{
    has_retried = false;
    story();
    bool is_error_earned = has_retried || error_status() != WEFT_ERROR_MEMORY;
    ASSERT(is_error_earned, "no call failed, but the error is: %s", weft_error());
    free_props();
    bool was_refused = rations_refused();
    rations_end();
    if (device)
        expect_device_to_work();
    if (refuses_the_rest)
        rations_start(0, true);
    weft_close(device);
    device = NULL;
    rations_end();
    return was_refused;
}

static long count_held(void)
{
    return blocks_held() + pages_held() + count_files("/proc/self/fd") +
           count_files(scratch_path("tmp"));
}

static bool tell_without_leaks(void (*story)(void))
{
    for (int runs = 0;; runs++) {
        long before = count_held();
        bool was_refused = tell(story);
        long more = count_held() - before;
        if (more <= 0)
            return was_refused;
        ASSERT(runs < MOST_RUNS_THAT_KEEP, "%ld blocks, pages, descriptors or files leak", more);
    }
}

void refuse_each_request(void (*story)(void))
{
    mkdir(scratch_path("tmp"), S_IRWXU);
    setenv("TMPDIR", scratch_path("tmp"), 1);
    for (int round = 0; round < 2; round++) {
        refuses_the_rest = round == 0;
        failures = granted = 0;
        while (tell_without_leaks(story))
            granted++;
        cr_assert(failures > 0, "no call ever failed");
        cr_log_info("%ld requests, of which %ld failed a call", granted, failures);
    }
}
