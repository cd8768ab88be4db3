#include "platform.h"

#include <math.h>

static float normal_cdf(float x)
{
    return 0.5f + 0.5f * erff(x * 0.70710678f);
}

static void black_scholes(float *restrict call, float *restrict put, const float *restrict spot,
                          const float *restrict strike, const float *restrict years, float rate,
                          float volatility, long n)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        float spread = volatility * sqrtf(years[i]);
        float drift = (rate + 0.5f * volatility * volatility) * years[i];
        float d1 = (logf(spot[i] / strike[i]) + drift) / spread;
        float discounted = strike[i] * expf(-rate * years[i]);
        float price = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
        call[i] = price;
        put[i] = price - spot[i] + discounted;
    }
}

void peer_run(const struct peer_arg *args)
{
    black_scholes(args[0].data, args[1].data, args[2].data, args[3].data, args[4].data,
                  (float)args[5].number, (float)args[6].number, args[0].extents[0]);
}
