/* A fuzz target takes any bytes, and aborts if Weft does wrong with them. libFuzzer drives it in a
 * search, and replay.c in the tests. */
#ifndef WEFT_TESTS_FUZZ_TARGET_H
#define WEFT_TESTS_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, saying `what` and Weft's last error. */
_Noreturn void fail_to_hold(const char *what);

static inline void require(bool holds, const char *what)
{
    if (!holds)
        fail_to_hold(what);
}

/* A path in a folder of this process's own, which goes when it exits. The next call overwrites it.
 */
const char *scratch_path(const char *name);
void write_file(const char *path, const void *data, size_t size);
/* From malloc. */
uint8_t *read_file(const char *path, size_t *size);

#endif
