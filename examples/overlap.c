/* Sends an array through a kernel in chunks, first on one stream and then on three. With three, one
 * chunk is copied while another is computed. To see that, run it with WEFT_TRACE=trace.json, and
 * open the file in Perfetto. */
#include "overlap.weft.h"

#include <stdio.h>
#include <time.h>

enum {
    CHUNKS = 12,
    STREAMS = 3
};

struct pipeline {
    weft_device *device;
    weft_stream *streams[STREAMS];
    weft_f32_1d chunks[STREAMS];
    float *host;    /* pinned */
    int64_t length; /* of a chunk */
    int steps;
};

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Nothing here waits. */
static bool queue_chunk(const struct pipeline *p, int chunk, int turn)
{
    float *part = p->host + chunk * p->length;
    size_t bytes = (size_t)p->length * sizeof *part;
    weft_f32_1d x = p->chunks[turn];
    return !weft_stream_use(p->streams[turn]) && !weft_write_async(x.buffer, part, bytes) &&
           !iterate(p->device, x, p->steps) && !weft_read_async(x.buffer, part, bytes);
}

/* Every start ends at the map's fixed point. */
static int64_t count_wrong(const struct pipeline *p)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < CHUNKS * p->length; i++)
        wrong += !(p->host[i] > 0.5999F && p->host[i] < 0.6001F);
    return wrong;
}

static bool run(const struct pipeline *p, int streams, const char *label)
{
    for (int64_t i = 0; i < CHUNKS * p->length; i++)
        p->host[i] = 0.1F + (float)(i % 100) / 400;
    double start = now();
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        if (!queue_chunk(p, chunk, chunk % streams))
            return false;
    if (weft_wait(p->device))
        return false;
    double seconds = now() - start;
    bool is_right = !count_wrong(p);
    printf("%-14s %8.2f ms, %s\n", label, seconds * 1e3, is_right ? "correct" : "WRONG");
    return is_right;
}

int main(void)
{
    struct pipeline p = {weft_open(NULL)};
    bool is_gpu = p.device && weft_device_describe(p.device)->is_gpu;
    p.length = is_gpu ? 1 << 22 : 1 << 10;
    p.steps = is_gpu ? 1000 : 50;
    p.host = weft_pinned_new(p.device, CHUNKS * (size_t)p.length * sizeof *p.host);
    for (int i = 0; i < STREAMS; i++) {
        p.streams[i] = weft_stream_new(p.device);
        p.chunks[i] = weft_f32_1d_new(p.device, p.length, NULL);
    }
    bool works = p.host && run(&p, STREAMS, "warming up:") && run(&p, 1, "one stream:") &&
                 run(&p, STREAMS, "three streams:");
    if (!works)
        fprintf(stderr, "overlap: %s\n", weft_error());
    for (int i = 0; i < STREAMS; i++) {
        weft_buffer_free(p.chunks[i].buffer);
        weft_stream_free(p.streams[i]);
    }
    weft_pinned_free(p.host);
    weft_close(p.device);
    return !works;
}
