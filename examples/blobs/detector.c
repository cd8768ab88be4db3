/* Only three neighbouring scales are held at a time, so memory does not grow with their number. */
#include "detector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SCALES_PER_DOUBLING = 3,
    MOST_COMPARED = 1 << 15 /* overlaps are sought among all pairs */
};

struct detector {
    struct workspace *space;
    struct search search;
    weft_buffer *gray, *blurred, *curved;
    weft_buffer *responses[3]; /* scale k is at k % 3 */
    weft_buffer *is_peak, *pixel_numbers, *peak_pixels;
    weft_buffer *peaks; /* of all scales so far */
    int64_t peak_count;
};

weft_type blob_type(const struct workspace *space)
{
    return weft_type_get(space->module, "Blob", sizeof(struct blob));
}

static weft_buffer *part(struct workspace *space, const weft_buffer *all, int64_t start,
                         int64_t count)
{
    return keep(space, weft_buffer_slice(all, 0, start, start + count, 1));
}

struct blobs read_blobs(struct workspace *space, const weft_buffer *buffer, int64_t count)
{
    struct blobs blobs = {zeroed((size_t)count, sizeof(struct blob)), count};
    must(
        weft_read(part(space, buffer, 0, count), blobs.items, (size_t)count * sizeof(struct blob)));
    return blobs;
}

/* Like weft_select(), but waits, and gives the count. */
static int64_t select_flagged(struct workspace *space, weft_buffer *out, const weft_buffer *in,
                              const weft_buffer *flags)
{
    weft_buffer *counter = new_buffer(space, WEFT_I64, WEFT_SHAPE(), NULL);
    int64_t count;
    must(weft_select(out, counter, in, flags));
    must(weft_read(counter, &count, sizeof count));
    return count;
}

static struct detector start(struct workspace *space, struct picture picture, struct search search)
{
    int64_t h = picture.height, w = picture.width, room = h * w / 4 + 64;
    struct detector d = {space, search};
    d.gray = new_buffer(space, WEFT_F32, WEFT_SHAPE(h, w), NULL);
    d.blurred = new_buffer(space, WEFT_F32, WEFT_SHAPE(h, w), NULL);
    d.curved = new_buffer(space, WEFT_F32, WEFT_SHAPE(h, w), NULL);
    for (int i = 0; i < 3; i++)
        d.responses[i] = new_buffer(space, WEFT_F32, WEFT_SHAPE(h, w), NULL);
    d.is_peak = new_buffer(space, WEFT_BOOL, WEFT_SHAPE(h * w), NULL);
    d.pixel_numbers = new_buffer(space, WEFT_I32, WEFT_SHAPE(h * w), NULL);
    d.peak_pixels = new_buffer(space, WEFT_I32, WEFT_SHAPE(room), NULL);
    d.peaks = new_buffer(space, blob_type(space), WEFT_SHAPE(room), NULL);

    weft_buffer *colors = new_buffer(space, WEFT_U8, WEFT_SHAPE(h, w, 3), picture.pixels);
    must(weft_launch(kernel(space, "to_gray"), d.gray, colors, search.sign));
    must(weft_launch(kernel(space, "count_up"), d.pixel_numbers));
    return d;
}

/* A peak needs a scale on each side, so scale 1 is the first that is searched. */
static double radius_at(struct search search, int scale)
{
    return search.min_radius * exp2((scale - 1.0) / SCALES_PER_DOUBLING);
}

/* A disc responds most where sigma is its radius over sqrt(2), and -sigma^2 times the Laplacian is
 * then 2 / e of its contrast. So `curve` is scaled to give the contrast. It takes the variance of
 * the weights as they are cut off, so that it sums to 0, and a plain area gives nothing. */
static void make_weights(float *bell, float *curve, int reach, double sigma)
{
    double total = 0, moment = 0;
    for (int k = -reach; k <= reach; k++) {
        bell[reach + k] = (float)exp(-0.5 * k * k / (sigma * sigma));
        total += bell[reach + k];
        moment += (double)k * k * bell[reach + k];
    }
    for (int k = -reach; k <= reach; k++) {
        bell[reach + k] /= (float)total;
        curve[reach + k] = (float)(M_E / 2 * (1 - k * k * total / moment) * bell[reach + k]);
    }
}

static void filter(const struct detector *d, int scale)
{
    struct workspace *space = d->space;
    double sigma = radius_at(d->search, scale) / M_SQRT2;
    int reach = (int)ceil(4 * sigma), taps = 2 * reach + 1;
    float *weights = zeroed(2 * (size_t)taps, sizeof *weights);
    make_weights(weights, weights + taps, reach, sigma);
    weft_buffer *bell = new_buffer(space, WEFT_F32, WEFT_SHAPE(taps), weights);
    weft_buffer *curve = new_buffer(space, WEFT_F32, WEFT_SHAPE(taps), weights + taps);
    free(weights);
    must(weft_launch(kernel(space, "filter_rows"), d->blurred, d->curved, d->gray, bell, curve));
    must(weft_launch(kernel(space, "filter_columns"), d->responses[scale % 3], d->blurred,
                     d->curved, bell, curve));
}

static void add_peaks(struct detector *d, int scale)
{
    struct workspace *space = d->space;
    const weft_buffer *finer = d->responses[(scale - 1) % 3], *here = d->responses[scale % 3],
                      *coarser = d->responses[(scale + 1) % 3];
    must(weft_launch(kernel(space, "mark_peaks"), d->is_peak, finer, here, coarser,
                     d->search.threshold));
    int64_t count = select_flagged(space, d->peak_pixels, d->pixel_numbers, d->is_peak);
    if (d->peak_count + count > weft_buffer_shape(d->peaks).extents[0])
        fail("over a quarter of the pixels are peaks; raise --threshold");
    must(weft_launch(kernel(space, "describe_peaks"), part(space, d->peaks, d->peak_count, count),
                     part(space, d->peak_pixels, 0, count), finer, here, coarser,
                     radius_at(d->search, scale), exp2(1.0 / SCALES_PER_DOUBLING)));
    d->peak_count += count;
}

static struct blobs choose(const struct detector *d)
{
    struct workspace *space = d->space;
    int64_t count = d->peak_count;
    weft_buffer *peaks = part(space, d->peaks, 0, count);
    weft_buffer *keys = new_buffer(space, WEFT_F32, WEFT_SHAPE(count), NULL);
    must(weft_launch(kernel(space, "rank_blobs"), keys, peaks));
    must(weft_sort_by_key(keys, peaks));
    if (count > MOST_COMPARED) {
        fprintf(stderr, "blobs: keeping the strongest %d of %ld peaks\n", MOST_COMPARED, count);
        peaks = part(space, peaks, 0, count = MOST_COMPARED);
    }
    weft_buffer *is_distinct = new_buffer(space, WEFT_BOOL, WEFT_SHAPE(count), NULL);
    weft_buffer *chosen = new_buffer(space, blob_type(space), WEFT_SHAPE(count), NULL);
    must(weft_launch(kernel(space, "mark_distinct"), is_distinct, peaks));
    return read_blobs(space, chosen, select_flagged(space, chosen, peaks, is_distinct));
}

struct blobs detect(struct workspace *space, struct picture picture, struct search search)
{
    int older = space->count;
    struct detector d = start(space, picture, search);
    int lasting = space->count;
    int scales = 3 + (int)ceil(SCALES_PER_DOUBLING * log2(search.max_radius / search.min_radius));
    for (int scale = 0; scale < scales; scale++) {
        show_progress("scale %d of %d, %ld peaks so far", scale + 1, scales, d.peak_count);
        filter(&d, scale);
        if (scale >= 2)
            add_peaks(&d, scale - 1);
        free_buffers(space, lasting);
    }
    struct blobs blobs = choose(&d);
    free_buffers(space, older);
    return blobs;
}
