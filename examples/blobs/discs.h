/* A generated picture, whose blobs are known. */
#ifndef EXAMPLES_BLOBS_DISCS_H
#define EXAMPLES_BLOBS_DISCS_H

#include "detector.h"

/* A square picture of discs that the search should find. They are listed in `discs`. */
struct picture generate_discs(struct workspace *space, int size, struct search search,
                              struct blobs *discs);

/* Says whether each disc was found, and nothing else. */
bool check_discs(struct blobs discs, struct blobs found);

#endif
