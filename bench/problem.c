/* Makes a problem's inputs, and judges its outputs. */
#include "problem.h"

#include <math.h>

/* Knuth's linear congruential generator, whose high bits are good enough for this. */
double random_fraction(struct problem *problem)
{
    problem->random_state = problem->random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(int64_t)(problem->random_state >> 11) * 0x1p-53;
}

static size_t element_count(weft_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (size_t)shape.extents[axis];
    return count;
}

void *add_input(struct problem *problem, weft_type type, weft_shape shape)
{
    size_t bytes = element_count(shape) * weft_type_size(type);
    void *data = zeroed(bytes);
    problem->arguments[problem->count++] = (struct argument){type, shape, data, bytes};
    return data;
}

void add_random_floats(struct problem *problem, weft_shape shape, double low, double high)
{
    float *values = add_input(problem, WEFT_F32, shape);
    size_t count = element_count(shape);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(low + (high - low) * random_fraction(problem));
}

void add_output(struct problem *problem, weft_type type, weft_shape shape)
{
    add_input(problem, type, shape);
    problem->arguments[problem->count - 1].is_output = true;
}

void add_number(struct problem *problem, weft_type type, double number)
{
    problem->arguments[problem->count++] = (struct argument){.type = type, .number = number};
}

static double element(weft_type type, const void *data, size_t i)
{
    if (type == WEFT_F32)
        return ((const float *)data)[i];
    if (type == WEFT_I32)
        return ((const int32_t *)data)[i];
    die("outputs of type %s cannot be compared", weft_type_name(type));
}

void check_output(const struct workload *workload, const struct argument *output, const void *ours,
                  const void *peers)
{
    size_t count = element_count(output->shape);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(element(output->type, peers, i));
        largest = size > largest ? size : largest;
    }
    if (largest == 0 || isinf(largest))
        die("%s: the peer's largest result is %g", workload->name, largest);

    size_t wrong = 0;
    size_t example = 0;
    for (size_t i = 0; i < count; i++) {
        double difference = fabs(element(output->type, ours, i) - element(output->type, peers, i));
        if (isnan(difference) || difference > workload->tolerance * largest) {
            wrong++;
            example = i;
        }
    }
    if ((double)wrong > workload->outliers * (double)count)
        die("%s: %zu of %zu results differ; element %zu is %.9g, and the peer's is %.9g",
            workload->name, wrong, count, example, element(output->type, ours, example),
            element(output->type, peers, example));
}
