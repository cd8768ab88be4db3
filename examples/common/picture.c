#include "picture.h"

#include "support.h"

#include <errno.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHANNELS = sizeof(struct color)
};

struct picture picture_new(int width, int height)
{
    return (struct picture){width, height, zeroed((size_t)width * height, CHANNELS)};
}

struct picture picture_read(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail("cannot read %s: %s", path, strerror(errno));
    struct picture picture;
    picture.pixels =
        (struct color *)stbi_load_from_file(file, &picture.width, &picture.height, NULL, CHANNELS);
    fclose(file);
    if (!picture.pixels)
        fail("cannot read %s as a PNG or JPEG picture: %s", path, stbi_failure_reason());
    return picture;
}

static _Noreturn void fail_to_write(const char *path)
{
    fail("cannot write %s: %s", path, strerror(errno));
}

void picture_check_path(const char *path)
{
    FILE *file = fopen(path, "wbx");
    if (file) {
        fclose(file);
        remove(path);
    } else if (errno != EEXIST || access(path, W_OK) != 0) {
        fail_to_write(path);
    }
}

static void append(void *file, void *data, int bytes)
{
    fwrite(data, 1, (size_t)bytes, file);
}

void picture_write(struct picture picture, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file ||
        !stbi_write_png_to_func(append, file, picture.width, picture.height, CHANNELS,
                                picture.pixels, 0) ||
        ferror(file) || fclose(file))
        fail_to_write(path);
    printf("Wrote %s\n", path);
}

size_t picture_bytes(struct picture picture)
{
    return (size_t)picture.width * picture.height * CHANNELS;
}

void picture_set(struct picture picture, long x, long y, struct color color)
{
    if (x >= 0 && x < picture.width && y >= 0 && y < picture.height)
        picture.pixels[y * picture.width + x] = color;
}
