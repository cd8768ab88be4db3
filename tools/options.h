/* The words of a command line, or of a test's directive, sorted into options and operands. */
#ifndef WEFT_TOOLS_OPTIONS_H
#define WEFT_TOOLS_OPTIONS_H

#include "scope.h"

enum option {
    OPTION_DEFINE,
    OPTION_INCLUDE,
    OPTION_NDRANGE,
    OPTION_OUT,
    OPTION_OUTPUT,
    OPTION_DEPFILE,
    OPTION_CPU_CODE,
    OPTION_TARGET,
    OPTION_TIME,
    OPTION_RTOL,
    OPTION_ATOL,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
};

#define ALLOW(name) (1U << OPTION_##name)
#define ALLOW_PREPROCESSOR (ALLOW(DEFINE) | ALLOW(INCLUDE))

struct options {
    struct words operands;
    struct words values[OPTION_COUNT]; /* one for each use, in order */
};

struct options options_parse(struct scope *scope, const struct words *words);
/* Fails if an option outside the set `allowed` was given to `command`. */
void options_allow(struct scope *scope, const struct options *options, unsigned allowed,
                   const char *command);
/* The last value given; "" for a flag that is set; else NULL. */
const char *option_value(const struct options *options, enum option option);
weft_options options_for_source(const struct options *options);
/* With a NULL device, the module can only be described and emitted. */
weft_module *options_load(struct scope *scope, const struct options *options, weft_device *device,
                          const char *path);

#endif
