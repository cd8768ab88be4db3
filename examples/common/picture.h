/* Pictures in memory, read and written through stb. */
#ifndef EXAMPLES_PICTURE_H
#define EXAMPLES_PICTURE_H

#include <stddef.h>

struct color {
    unsigned char red, green, blue;
};

struct picture {
    int width, height;
    struct color *pixels; /* row by row, from the top; the caller frees them */
};

/* All black. */
struct picture picture_new(int width, int height);
/* From a PNG or JPEG file. */
struct picture picture_read(const char *path);
/* Fails now, and not after a long run, if the file could not be written. */
void picture_check_path(const char *path);
/* As a PNG file. */
void picture_write(struct picture picture, const char *path);

size_t picture_bytes(struct picture picture);
/* Does nothing outside the picture. */
void picture_set(struct picture picture, long x, long y, struct color color);

#endif
