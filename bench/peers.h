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
};

/* What a peer does not define is NULL. */
struct peer {
    __typeof__(peer_run) *run;
    __typeof__(peer_compile) *compile;
    __typeof__(peer_upload) *upload;
    __typeof__(peer_download) *download;
    __typeof__(peer_wait) *wait;
};

/* A library that is built here is kept in `scratch`. */
struct peer peer_load(const struct platform *platform, const char *name, const char *scratch,
                      const weft_device *device);

#endif
