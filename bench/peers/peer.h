/* What a peer's library exports. Each peer is one file, which defines peer_run() or peer_compile().
 * Its folder's platform.h defines what it needs of the rest. A peer that fails says why and exits.
 */
#ifndef WEFT_BENCH_PEERS_PEER_H
#define WEFT_BENCH_PEERS_PEER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An array, or a number. */
struct peer_arg {
    void *data;
    long extents[8];
    size_t element_bytes;
    double number;
};

/* Queues the work once. It takes the Weft kernel's arguments, in the same order. A file that serves
 * several kernels has a peer_run_KERNEL() for each instead. */
void peer_run(const struct peer_arg *args);
/* Optional, and not timed. The first comes once for each problem. The second comes before each run
 * of work that is done in place, and puts its input back. Each may end in _KERNEL too. */
void peer_prepare(const struct peer_arg *args);
void peer_reset(const struct peer_arg *args);
/* Compiles Weft's generated source with the compiler and flags that the backend uses. */
void peer_compile(const char *source, const char *scratch_folder);

/* Comes first, on a platform that must be told which device Weft has. */
void peer_open(const char *device_name);
/* A line about the library that does the work, for the report. */
const char *peer_describe(void);
/* A copy of `data` on the device, or zeros if that is NULL. */
void *peer_upload(const void *data, size_t bytes);
void peer_free(void *array);
void peer_download(void *to, const void *from, size_t bytes);
void peer_wait(void);

#ifdef __cplusplus
}
#endif

#endif
