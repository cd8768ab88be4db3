/* Sweeps each float function, in float and in double, against long double. Arguments come from a
 * grid of special values and from several random sources. An error is the distance from the
 * unrounded reference, in its ulp; a wrong sign, NaN or special case is an infinite error. */
#include "functions.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Odd, so that the last vector is a partial one. */
    BATCH = 20001
};

struct format {
    const char *name;
    bool single;
    int digits;
    real min_normal, max;
};

static const struct format formats[] = {
    {"float", true, FLT_MANT_DIG, FLT_MIN, FLT_MAX},
    {"double", false, DBL_MANT_DIG, DBL_MIN, DBL_MAX},
};

struct point {
    real x, y;
};

/* One function in one type, with the points that wait to be evaluated and the worst so far. */
struct sweep {
    struct run *run;
    weft_module *module;
    const struct function *function;
    const struct format *format;
    bool exact_on_whole_numbers;
    struct array x, y, result;
    size_t waiting;
    struct {
        real error, got, wanted;
        struct point at;
    } worst;
};

static real narrow(const struct format *format, real x)
{
    return format->single ? (real)(float)x : (real)(double)x;
}

static real get(struct array array, size_t i)
{
    return array.type == WEFT_F32 ? ((float *)array.data)[i] : ((double *)array.data)[i];
}

static void set(struct array array, size_t i, real x)
{
    if (array.type == WEFT_F32)
        ((float *)array.data)[i] = (float)x;
    else
        ((double *)array.data)[i] = (double)x;
}

static real ulp(const struct format *format, real x)
{
    real size = fminl(fmaxl(fabsl(x), format->min_normal), format->max);
    return ldexpl(1, ilogbl(size) + 1 - format->digits);
}

/* ---- Judging ---- */

static bool is_named(const struct function *function, const char *name)
{
    return strcmp(function->name, name) == 0;
}

static bool is_binary(const struct function *function)
{
    return strpbrk(function->expression, ",/") != NULL;
}

static bool is_special(real x)
{
    return x == 0 || !isfinite(x);
}

static bool is_small_whole(real x)
{
    return x == rintl(x) && fabsl(x) <= 0x1p24;
}

static bool must_be_exact(const struct sweep *sweep, struct point at, real wanted)
{
    if (sweep->function->bound == 0 || is_special(wanted))
        return true;
    if (is_special(at.x) || is_special(at.y))
        return wanted == narrow(sweep->format, wanted);
    return sweep->exact_on_whole_numbers && is_small_whole(at.x) && is_small_whole(at.y) &&
           is_small_whole(wanted);
}

static real error_of(const struct sweep *sweep, struct point at, real got, real wanted)
{
    const struct format *format = sweep->format;
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted) ? 0 : INFINITY;
    /* Terms of about this size cancel around lgamma's negative zeros. */
    real terms = is_named(sweep->function, "lgamma") && at.x < 0 ? lgammal(2 - at.x) : 0;
    if (terms == 0 && !signbit(got) != !signbit(wanted))
        return INFINITY;
    if (must_be_exact(sweep, at, wanted))
        return got == narrow(format, wanted) ? 0 : INFINITY;
    /* Infinity counts as the number after the largest. */
    real beyond = format->max + ulp(format, format->max);
    real distance = fminl(fmaxl(got, -beyond), beyond) - fminl(fmaxl(wanted, -beyond), beyond);
    return fabsl(distance) / ulp(format, fmaxl(fabsl(wanted), terms));
}

static bool is_subnormal(const struct format *format, real x)
{
    return x != 0 && fabsl(x) <= format->min_normal;
}

/* The least normal number may have been rounded from a subnormal, and mod() adds to a remainder. */
static bool may_flush(const struct sweep *sweep, struct point at, real wanted)
{
    const struct format *format = sweep->format;
    return may_flush_subnormals(sweep->run) &&
           (is_subnormal(format, at.x) || is_subnormal(format, at.y) ||
            is_subnormal(format, wanted) ||
            (is_named(sweep->function, "mod") && is_subnormal(format, fmodl(at.x, at.y))));
}

static void judge_waiting(struct sweep *sweep)
{
    evaluate(sweep->run, sweep->module, (int)(sweep->function - functions), sweep->waiting,
             sweep->result, sweep->x, sweep->y);
    for (size_t i = 0; i < sweep->waiting; i++) {
        struct point at = {get(sweep->x, i), get(sweep->y, i)};
        real got = get(sweep->result, i);
        real wanted = sweep->function->reference(at.x, at.y, sweep->format->single);
        real error = error_of(sweep, at, got, wanted);
        if (error > sweep->worst.error && !may_flush(sweep, at, wanted)) {
            sweep->worst.error = error;
            sweep->worst.got = got;
            sweep->worst.wanted = wanted;
            sweep->worst.at = at;
        }
    }
    sweep->waiting = 0;
}

static void try_point(struct sweep *sweep, real x, real y)
{
    if (sweep->waiting == BATCH)
        judge_waiting(sweep);
    set(sweep->x, sweep->waiting, x);
    set(sweep->y, sweep->waiting++, is_binary(sweep->function) ? y : 1);
}

/* ---- Arguments ---- */

static real either_sign(struct sweep *sweep, real x)
{
    return random_below(sweep->run, 2) ? x : -x;
}

static real any_bits(struct sweep *sweep)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {random_bits(sweep->run)};
    return sweep->format->single ? value.narrow : value.wide;
}

static real in_usual_range(struct sweep *sweep)
{
    return random_between(sweep->run, sweep->function->low, sweep->function->high);
}

static real scaled_between(struct sweep *sweep, int lowest, int highest)
{
    int exponent = lowest + random_below(sweep->run, highest - lowest + 1);
    return either_sign(sweep, ldexpl(random_between(sweep->run, 1, 2), exponent));
}

static real moderate(struct sweep *sweep)
{
    return scaled_between(sweep, -4, 3);
}

static real wide_ranging(struct sweep *sweep)
{
    return scaled_between(sweep, -sweep->format->digits - 8, sweep->format->digits + 8);
}

static real extreme(struct sweep *sweep)
{
    int bottom = ilogbl(sweep->format->min_normal), top = ilogbl(sweep->format->max);
    return random_below(sweep->run, 2)
               ? scaled_between(sweep, bottom - sweep->format->digits, bottom + 2)
               : scaled_between(sweep, top - 2, top);
}

/* Zeros, poles, ties and the seams between methods lie at small multiples of 1/8. */
static real near_eighth(struct sweep *sweep)
{
    real eighth = random_below(sweep->run, 2 << random_below(sweep->run, 11)) / 8.0L;
    return either_sign(sweep, eighth * (1 + scaled_between(sweep, -sweep->format->digits - 4, -4)));
}

static real near_right_angle(struct sweep *sweep)
{
    uint64_t count = random_bits(sweep->run) >> (64 - sweep->format->digits);
    return either_sign(sweep, (count >> random_below(sweep->run, sweep->format->digits)) * M_PI_2l);
}

static real (*const sources[])(struct sweep *) = {
    any_bits, in_usual_range, moderate, wide_ranging, extreme, near_eighth, near_right_angle,
};

static void try_random_points(struct sweep *sweep)
{
    for (size_t source = 0; source < COUNT(sources); source++)
        for (long i = 0; i < sweep->run->samples; i++) {
            size_t other = i % 2 ? source : (size_t)random_below(sweep->run, COUNT(sources));
            real x = sources[source](sweep);
            try_point(sweep, x, sources[other](sweep));
        }
}

/* Results all over the range: the largest and the smallest magnify the logarithm's error most. */
static void try_hard_powers(struct sweep *sweep)
{
    real reach = 1.2L * logl(sweep->format->max);
    for (long i = 0; i < sweep->run->samples; i++) {
        real x = i % 2 ? 1 + scaled_between(sweep, -8, -1) : fabsl(any_bits(sweep));
        try_point(sweep, x, random_between(sweep->run, -reach, reach) / logl(x));
    }
}

static void try_special_values(struct sweep *sweep)
{
    const struct format *format = sweep->format;
    real epsilon = ulp(format, 1), tiny = ulp(format, 0), all_whole = 1 / epsilon;
    /* clang-format off */
    const real sizes[] = {
        0, INFINITY, NAN, tiny, 3 * tiny, format->min_normal - tiny, format->min_normal,
        format->max, format->max / 2, sqrtl(format->max), sqrtl(format->min_normal),
        0.5 - epsilon / 4, 0.5, 1 - epsilon / 2, 1, 1 + epsilon, 1.5, 2, 2.5, 3, 4, 10,
        all_whole - 0.5, all_whole, all_whole + 1, 2 * all_whole - 1, 2 * all_whole, 0x1p31, 0x1p63,
        logl(format->max), logl(2 * format->max), log2l(format->max), log10l(format->max),
        logl(tiny), log2l(tiny), log2l(tiny) - 1, logl(format->min_normal),
        /* The float and the double that come closest to a multiple of pi/2 */
        16367173 * 0x1p72L, 6381956970095103 * 0x1p797L,
    };
    /* clang-format on */
    for (size_t i = 0; i < 2 * COUNT(sizes); i++)
        for (size_t j = 0; j < 2 * COUNT(sizes); j++)
            try_point(sweep, i % 2 ? -sizes[i / 2] : sizes[i / 2],
                      j % 2 ? -sizes[j / 2] : sizes[j / 2]);
}

static void try_whole_numbers(struct sweep *sweep)
{
    for (int i = -256; i <= 256; i++)
        for (int j = -2; j <= 24; j++) {
            try_point(sweep, i, j);
            try_point(sweep, powl(i, j), i);
        }
}

/* ---- Running ---- */

/* A promise of Weft's own library, which CUDA's does not make. */
static bool promises_whole_numbers(const struct run *run, const struct function *function)
{
    static const char *const names[] = {"pow", "exp2", "exp10", "log2", "log10", "cbrt", "tgamma"};
    bool listed = false;
    for (size_t i = 0; i < COUNT(names); i++)
        listed |= is_named(function, names[i]);
    return listed && strcmp(weft_device_describe(run->device)->backend, "cuda") != 0;
}

static void test_function(struct run *run, weft_module *module, const struct function *function,
                          const struct format *format)
{
    weft_type type = format->single ? WEFT_F32 : WEFT_F64;
    struct sweep sweep = {
        .run = run,
        .module = module,
        .function = function,
        .format = format,
        .exact_on_whole_numbers = promises_whole_numbers(run, function),
        .x = array_new(type, BATCH),
        .y = array_new(type, BATCH),
        .result = array_new(type, BATCH),
        .worst.error = -1,
    };
    run->random_state = 0;
    try_special_values(&sweep);
    try_whole_numbers(&sweep);
    try_random_points(&sweep);
    if (is_named(function, "pow"))
        try_hard_powers(&sweep);
    judge_waiting(&sweep);
    report(run, sweep.worst.error <= function->bound,
           "%-9s %-6s %5.2Lf ulp (bound %.2g) at x = %a, y = %a: %.17Lg for %.19Lg", function->name,
           format->name, sweep.worst.error, function->bound, (double)sweep.worst.at.x,
           (double)sweep.worst.at.y, sweep.worst.got, sweep.worst.wanted);
    free(sweep.x.data);
    free(sweep.y.data);
    free(sweep.result.data);
}

static void test_group(struct run *run, int first, int end)
{
    const char *expressions[MAX_FUNCTIONS] = {NULL};
    for (int i = first; i < end; i++)
        if (is_selected(run, functions[i].name, functions[i].group))
            expressions[i] = functions[i].expression;
    weft_module *module = compile_expressions(run, expressions, end);
    for (int i = first; i < end; i++)
        for (size_t j = 0; j < COUNT(formats) && expressions[i]; j++)
            test_function(run, module, &functions[i], &formats[j]);
    weft_module_free(module);
}

void test_floats(struct run *run)
{
    for (int first = 0, end = 0; first < function_count; first = end) {
        while (end < function_count && strcmp(functions[end].group, functions[first].group) == 0)
            end++;
        test_group(run, first, end);
    }
}
