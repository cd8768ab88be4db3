/* The float functions under test, each with its reference in long double and its bound. */
#ifndef WEFT_TESTS_MATH_FUNCTIONS_H
#define WEFT_TESTS_MATH_FUNCTIONS_H

#include "harness.h"

struct function {
    const char *name;
    const char *group;      /* functions of a group are adjacent, and share a kernel */
    const char *expression; /* of x and y */
    real (*reference)(real x, real y, bool single);
    double bound;     /* in ulp; 0 asks for the reference, rounded to the type */
    double low, high; /* where arguments usually lie */
};

enum {
    MAX_FUNCTIONS = 64
};

extern const struct function functions[];
extern const int function_count;

#endif
