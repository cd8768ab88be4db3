/* CUB's whole-device algorithms. They share one file, since its headers are slow to compile. */
#include "platform.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

const char *peer_describe(void)
{
    static char line[64];
    snprintf(line, sizeof line, "CUB: %d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
             CUB_SUBMINOR_VERSION);
    return line;
}

/* A problem's first run, which is not timed, asks how much scratch memory it needs. */
static void *scratch;
static size_t scratch_bytes;

void peer_prepare(const struct peer_arg *args)
{
    peer_free(scratch);
    scratch = NULL;
}

template <typename T, typename Algorithm>
static void run(const struct peer_arg *args, Algorithm algorithm)
{
    const T *in = (const T *)args[1].data;
    T *out = (T *)args[0].data;
    int count = args[1].extents[0];
    if (!scratch) {
        check(algorithm(in, out, count));
        check(cudaMalloc(&scratch, scratch_bytes));
    }
    check(algorithm(in, out, count));
}

template <typename T> static cudaError_t scan(const T *in, T *out, int count)
{
    return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, in, out, count, stream);
}

extern "C" void peer_run_sum(const struct peer_arg *args)
{
    run<float>(args, [](const float *in, float *out, int count) {
        return cub::DeviceReduce::Sum(scratch, scratch_bytes, in, out, count, stream);
    });
}

extern "C" void peer_run_scan_u32(const struct peer_arg *args)
{
    run<unsigned>(args, scan<unsigned>);
}

extern "C" void peer_run_scan_f32(const struct peer_arg *args)
{
    run<float>(args, scan<float>);
}

/* This leaves its input as it is, so it needs no reset. */
extern "C" void peer_run_sort(const struct peer_arg *args)
{
    run<unsigned>(args, [](const unsigned *in, unsigned *out, int count) {
        return cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, in, out, count, 0, 32,
                                              stream);
    });
}
