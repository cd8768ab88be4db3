/* Compares what a test case did with what its directives say. Each call fails on a difference. */
#ifndef WEFT_TOOLS_EXPECT_H
#define WEFT_TOOLS_EXPECT_H

#include "call.h"
#include "directives.h"

/* An `expect` directive, after the launch. */
void expect_arrays(struct scope *scope, struct call *call, const struct directive *directive);
/* All the `output` directives from `first` on. */
void expect_output(struct scope *scope, const struct directive *first, const char *output);
/* An `error` directive of the file `path`. `error` is NULL if there was none. */
void expect_error(struct scope *scope, const struct directive *directive, const char *path,
                  const char *error);
/* The two have one type and shape. */
bool arrays_are_equal(struct array a, struct array b);

#endif
