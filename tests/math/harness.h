/* What the math tests share: the device and options of a run, random numbers, and a way to apply
 * an expression of the kernel language to arrays. Only the public API is used. */
#ifndef WEFT_TESTS_MATH_HARNESS_H
#define WEFT_TESTS_MATH_HARNESS_H

#include <weft/weft.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Holds every value of every type exactly, and a function's value to 11 bits more than double. */
typedef long double real;

struct run {
    weft_device *device;
    long samples;     /* for each function and type, in each random way of choosing arguments */
    const char *only; /* the one function or group to test, or NULL */
    bool verbose;
    uint64_t random_state;
    int checked, failed;
};

struct array {
    weft_type type;
    void *data;
};

bool is_selected(const struct run *run, const char *name, const char *group);
/* Counts a check, and prints its summary if it failed or the run is verbose. */
void report(struct run *run, bool passed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The language lets Vulkan flush subnormals. */
bool may_flush_subnormals(const struct run *run);

uint64_t random_bits(struct run *run);
/* From 0 up to, but short of, `count`. */
int random_below(struct run *run, int count);
real random_between(struct run *run, real low, real high);

/* These three end the program if Weft or the allocator fails. */
struct array array_new(weft_type type, size_t count);
/* A kernel that gives expression number `which` of x and y. A NULL expression is left out. One
 * kernel serves many, because starting the downstream compiler takes most of the tests' time. */
weft_module *compile_expressions(const struct run *run, const char *const *expressions, int count);
void evaluate(const struct run *run, weft_module *module, int which, size_t count,
              struct array result, struct array x, struct array y);

void test_floats(struct run *run);
void test_integers(struct run *run);
void test_conversions(struct run *run);

#endif
