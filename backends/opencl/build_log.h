/* A compiler's messages, told at the user's lines. */
#ifndef WEFT_BACKENDS_OPENCL_BUILD_LOG_H
#define WEFT_BACKENDS_OPENCL_BUILD_LOG_H

#include "base/error.h"

/* Sets the error of a failed build. `source` is what was built, or "" for a binary. */
weft_status opencl_report_build(const char *log, const char *source);

#endif
