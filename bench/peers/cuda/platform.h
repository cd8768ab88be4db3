/* Peers use the CUDA runtime, on a stream of the same kind as Weft's. */
#ifndef WEFT_BENCH_PEERS_CUDA_PLATFORM_H
#define WEFT_BENCH_PEERS_CUDA_PLATFORM_H

#include "../peer.h"

#include <stdio.h>
#include <stdlib.h>

static cudaStream_t stream;

static void require(bool succeeded, const char *failure)
{
    if (!succeeded) {
        fprintf(stderr, "peer: %s\n", failure);
        exit(EXIT_FAILURE);
    }
}

static void check(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static inline unsigned blocks(long items, unsigned threads)
{
    return (unsigned)((items + threads - 1) / threads);
}

void peer_wait(void)
{
    check(cudaGetLastError());
    check(cudaStreamSynchronize(stream));
}

void *peer_upload(const void *data, size_t bytes)
{
    if (!stream)
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    void *copy;
    check(cudaMalloc(&copy, bytes));
    check(data ? cudaMemcpyAsync(copy, data, bytes, cudaMemcpyHostToDevice, stream)
               : cudaMemsetAsync(copy, 0, bytes, stream));
    peer_wait();
    return copy;
}

void peer_free(void *array)
{
    check(cudaFree(array));
}

void peer_download(void *to, const void *from, size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
    peer_wait();
}

#endif
