/* Finds the blobs in a picture, on the device. */
#ifndef EXAMPLES_BLOBS_DETECTOR_H
#define EXAMPLES_BLOBS_DETECTOR_H

#include "../common/picture.h"
#include "../common/support.h"

/* As in blobs.weft. */
struct blob {
    float x, y, radius, contrast;
};

struct blobs {
    struct blob *items; /* the caller frees them */
    int64_t count;
};

struct search {
    double min_radius, max_radius; /* in pixels */
    double threshold;              /* the least contrast */
    int sign;                      /* 1 for bright blobs, -1 for dark ones */
};

/* The strongest come first. */
struct blobs detect(struct workspace *space, struct picture picture, struct search search);

weft_type blob_type(const struct workspace *space);
/* The first `count` of a buffer of rank 1. */
struct blobs read_blobs(struct workspace *space, const weft_buffer *buffer, int64_t count);

#endif
