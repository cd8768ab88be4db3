/* Builds and loads the programs that Weft is compared with. */
#ifndef WEFT_BENCH_PEERS_H
#define WEFT_BENCH_PEERS_H

#include "peers/peer.h"
#include "support.h"

/* A folder under bench/peers, and how to make a shared library of a file in it. With no command,
 * the build has left the library beside this program. */
struct platform {
    const char *folder, *extension;
    const char *const *command; /* before the file; NULL ends both lists */
    const char *const *libraries;
    const char *file;     /* if one serves all kernels */
    bool has_own_threads; /* on the host, and not OpenMP's */
};

/* What a peer does not define is NULL. */
struct peer {
    __typeof__(peer_run) *run;
    __typeof__(peer_prepare) *prepare;
    __typeof__(peer_reset) *reset;
    __typeof__(peer_compile) *compile;
    __typeof__(peer_describe) *describe;
    __typeof__(peer_upload) *upload;
    __typeof__(peer_free) *release;
    __typeof__(peer_download) *download;
    __typeof__(peer_wait) *wait;
};

struct peer_name {
    const struct platform *platform;
    const char *name;
};

/* Builds those that `folder` lacks into it, several at a time. One that fails is found missing
 * when it is loaded. */
void peers_build(const struct peer_name *peers, int count, const char *folder);

struct peer peer_load(struct peer_name peer, const char *folder, const weft_device *device);

#endif
