#include "discs.h"

#include <math.h>
#include <stdio.h>

struct picture generate_discs(struct workspace *space, int size, struct search search,
                              struct blobs *discs)
{
    int cell = (int)ceil(4 * search.max_radius), across = size / cell;
    if (across == 0)
        fail("discs of radius %g need a --size of at least %d", search.max_radius, cell);
    int older = space->count;
    weft_buffer *grid = new_buffer(space, blob_type(space), WEFT_SHAPE(across, across), NULL);
    weft_buffer *colors = new_buffer(space, WEFT_U8, WEFT_SHAPE(size, size, 3), NULL);
    must(weft_launch(kernel(space, "scatter_discs"), grid, cell, search.min_radius,
                     search.max_radius));
    must(weft_launch(kernel(space, "paint_discs"), colors, grid, cell, search.sign));

    struct picture picture = picture_new(size, size);
    must(weft_read(colors, picture.pixels, picture_bytes(picture)));
    weft_buffer *list = keep(space, weft_buffer_reshape(grid, WEFT_SHAPE(across * across)));
    *discs = read_blobs(space, list, across * across);
    free_buffers(space, older);
    return picture;
}

static bool matches(struct blob disc, struct blob blob)
{
    float dx = blob.x - disc.x, dy = blob.y - disc.y, slack = 0.5F + 0.1F * disc.radius;
    return dx * dx + dy * dy < slack * slack && fabsf(blob.radius - disc.radius) < slack &&
           fabsf(blob.contrast - disc.contrast) < 0.25F * disc.contrast;
}

/* The discs lie far apart, so no blob can match two. */
bool check_discs(struct blobs discs, struct blobs found)
{
    int64_t matched = 0;
    for (int64_t i = 0; i < discs.count; i++) {
        int64_t k = 0;
        while (k < found.count && !matches(discs.items[i], found.items[k]))
            k++;
        matched += k < found.count;
    }
    bool is_right = matched == discs.count && matched == found.count;
    printf("Found %ld of %ld discs, and %ld other blobs: %s\n", matched, discs.count,
           found.count - matched, is_right ? "correct" : "WRONG");
    return is_right;
}
