/* What the targets that take kernel source share. */
#ifndef WEFT_TESTS_FUZZ_MODULE_H
#define WEFT_TESTS_FUZZ_MODULE_H

#include "target.h"

#include <weft/weft.h>

/* Checks the bytes as a file. If they are accepted, calls `visit` for each kernel, with its
 * generics given, and for its derivatives. */
void each_kernel(const uint8_t *data, size_t size, void (*visit)(weft_kernel *));
/* A refusal must be about the source or the arguments, not a failure within Weft. */
void require_clear_refusal(void);

#endif
