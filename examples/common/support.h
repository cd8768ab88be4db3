/* What the larger examples share. Whatever fails here says why and ends the program. */
#ifndef EXAMPLES_SUPPORT_H
#define EXAMPLES_SUPPORT_H

#include <weft/weft.h>

enum {
    EXIT_USAGE = 2,
    MAX_BUFFERS = 32
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Fails with Weft's message unless the status is WEFT_OK. */
void must(weft_status status);
void *zeroed(size_t count, size_t size);
double seconds_now(void);

/* The value of a command-line option, from `least` to `most`. */
double number_option(const char *name, const char *text, double least, double most);

/* Prints a line on standard error, unless the last was less than two seconds ago. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A device, its kernels, and the buffers in use, which are freed from the newest down. */
struct workspace {
    weft_device *device;
    weft_module *module;
    weft_buffer *buffers[MAX_BUFFERS];
    int count;
};

/* Opens the device that WEFT_BACKEND chooses, and loads a file that lies beside this program. */
struct workspace workspace_open_quietly(const char *file_name);
/* The same, and prints which device it is. */
struct workspace workspace_open(const char *file_name);
void workspace_close(struct workspace *space);

weft_kernel *kernel(const struct workspace *space, const char *name);
/* Both give a buffer that the workspace frees. */
weft_buffer *keep(struct workspace *space, weft_buffer *buffer);
weft_buffer *new_buffer(struct workspace *space, weft_type type, weft_shape shape,
                        const void *data);
/* Frees all but the oldest `count`. */
void free_buffers(struct workspace *space, int count);

#endif
