#include "check.h"

#include <math.h>
#include <stdlib.h>

enum {
    REFERENCE_STEPS = 1 << 25,
    FEWEST_SAMPLES = 1 << 10,
    MOST_SAMPLES = 1 << 20,
    EDGE_WIDTH = 4
};

/* Gives the index of an element that differs, if too many do; else -1. */
static int64_t find_difference(const struct workload *workload, weft_type type, int64_t count,
                               const void *ours, const void *right)
{
    double largest = 0;
#pragma omp parallel for reduction(max : largest) if (count > PARALLEL_ELEMENTS)
    for (int64_t i = 0; i < count; i++) {
        double size = fabs(element(type, right, (size_t)i));
        largest = size > largest ? size : largest;
    }
    if (largest == 0 || isinf(largest))
        die("%s: the largest result to compare with is %g", workload->name, largest);

    double allowed = workload->tolerance * largest;
    int64_t wrong = 0, last = -1;
#pragma omp parallel for reduction(+ : wrong) reduction(max : last) if (count > PARALLEL_ELEMENTS)
    for (int64_t i = 0; i < count; i++) {
        double difference = fabs(element(type, ours, (size_t)i) - element(type, right, (size_t)i));
        if (isnan(difference) || difference > allowed) {
            wrong++;
            last = i;
        }
    }
    return (double)wrong > workload->outliers * (double)count ? last : -1;
}

void check_against_peer(const struct workload *workload, const struct argument *output,
                        const void *ours, const void *peers)
{
    weft_type type = output->type;
    int64_t i = find_difference(workload, type, (int64_t)element_count(output->shape), ours, peers);
    if (i >= 0)
        die("%s: element %lld is %.9g, and the peer's is %.9g", workload->name, (long long)i,
            element(type, ours, (size_t)i), element(type, peers, (size_t)i));
}

static int64_t sample_count(const struct problem *problem, const struct argument *output)
{
    double elements = (double)element_count(output->shape);
    double steps = fmax(problem->steps, (double)element_count(problem->arguments[1].shape));
    double affordable = fmax(REFERENCE_STEPS / (steps / elements), FEWEST_SAMPLES);
    return (int64_t)fmin(fmin(affordable, MOST_SAMPLES), elements);
}

/* The first samples are the corners. After them, half of all indexes are near an end. */
static int64_t sample_index(weft_shape shape, int64_t sample, int axis)
{
    int64_t extent = shape.extents[axis];
    if (sample < 1 << shape.rank)
        return sample >> axis & 1 ? extent - 1 : 0;
    uint64_t bits = scramble((uint64_t)(sample * WEFT_MAX_RANK + axis));
    int64_t span = bits & 1 && extent > EDGE_WIDTH ? EDGE_WIDTH : extent;
    int64_t index = (int64_t)(bits >> 2) % span;
    return bits & 2 ? extent - 1 - index : index;
}

/* Fills in a sample's indexes, and gives its offset. */
static int64_t locate(weft_shape shape, int64_t sample, bool takes_all, int64_t *at)
{
    int64_t offset = 0, stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        at[axis] =
            takes_all ? sample / stride % shape.extents[axis] : sample_index(shape, sample, axis);
        offset += at[axis] * stride;
        stride *= shape.extents[axis];
    }
    return offset;
}

void check_against_reference(const struct workload *workload, const struct problem *problem,
                             int index, const void *result)
{
    const struct argument *output = &problem->arguments[index];
    reference *expect = index ? workload->expect_second : workload->expect;
    int64_t count = sample_count(problem, output);
    bool takes_all = (size_t)count == element_count(output->shape);
    double *ours = new_array(2 * (size_t)count * sizeof *ours);
    double *right = ours + count;
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) {
        int64_t at[WEFT_MAX_RANK];
        ours[i] = element(output->type, result, (size_t)locate(output->shape, i, takes_all, at));
        right[i] = expect(problem->arguments, at);
    }
    int64_t i = find_difference(workload, WEFT_F64, count, ours, right);
    if (i >= 0)
        die("%s: element %lld is %.9g, and should be %.9g", workload->name,
            (long long)locate(output->shape, i, takes_all, (int64_t[WEFT_MAX_RANK]){0}), ours[i],
            right[i]);
    free(ours);
}
