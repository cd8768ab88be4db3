#include "platform.h"

static __device__ float normal_cdf(float x)
{
    return 0.5f + 0.5f * erff(x * 0.70710678f);
}

__global__ void black_scholes(float *__restrict__ call, float *__restrict__ put,
                              const float *__restrict__ spot, const float *__restrict__ strike,
                              const float *__restrict__ years, float rate, float volatility, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float spread = volatility * sqrtf(years[i]);
    float drift = (rate + 0.5f * volatility * volatility) * years[i];
    float d1 = (logf(spot[i] / strike[i]) + drift) / spread;
    float discounted = strike[i] * expf(-rate * years[i]);
    float price = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    call[i] = price;
    put[i] = price - spot[i] + discounted;
}

void peer_run(const struct peer_arg *args)
{
    int n = args[0].extents[0];
    black_scholes<<<blocks(n, 256), 256, 0, stream>>>(
        (float *)args[0].data, (float *)args[1].data, (float *)args[2].data, (float *)args[3].data,
        (float *)args[4].data, args[5].number, args[6].number, n);
}
