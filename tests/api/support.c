#include "support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_KEPT = 256
};

weft_device *device;
static weft_buffer *buffers[MAX_KEPT];
static weft_module *modules[MAX_KEPT];
static int buffer_count, module_count;
static char scratch_folder[PATH_MAX / 2];
static char *captured;

const char axpy_source[] =
    "@kernel void axpy(float y[n], const float x[n], float a) @ndrange(n) {\n"
    "    long i = @index(global);\n"
    "    y[i] += a * x[i];\n"
    "}\n";

void open_device(void)
{
    device = weft_open(NULL);
    cr_assert(device, "%s", weft_error());
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void close_device(void)
{
    while (buffer_count)
        weft_buffer_free(buffers[--buffer_count]);
    while (module_count)
        weft_module_free(modules[--module_count]);
    weft_close(device);
    device = NULL;
    free(captured);
    captured = NULL;
    if (*scratch_folder)
        nftw(scratch_folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

void skip(const char *reason)
{
    close_device();
    cr_skip_test("%s", reason);
}

bool is_interpreted(void)
{
    const char *backend = getenv("WEFT_BACKEND");
    return backend && !strcmp(backend, "check");
}

bool is_on(const char *backend)
{
    return !strcmp(weft_device_describe(device)->backend, backend);
}

weft_buffer *keep(weft_buffer *buffer)
{
    cr_assert(buffer, "%s", weft_error());
    cr_assert(buffer_count < MAX_KEPT);
    return buffers[buffer_count++] = buffer;
}

weft_buffer *buffer_of(weft_type type, weft_shape shape, const void *data)
{
    return keep(weft_buffer_new(device, type, shape, data));
}

weft_module *module_of(const char *source)
{
    weft_module *module = weft_compile(device, "test.weft", source, NULL);
    cr_assert(module, "%s", weft_error());
    cr_assert(module_count < MAX_KEPT);
    return modules[module_count++] = module;
}

weft_kernel *kernel_of(const char *source)
{
    weft_module *module = module_of(source);
    weft_kernel *kernel = weft_kernel_get(module, weft_module_kernel_name(module, 0));
    cr_assert(kernel, "%s", weft_error());
    return kernel;
}

weft_buffer *counting(weft_shape shape)
{
    weft_buffer *buffer = buffer_of(WEFT_I32, shape, NULL);
    size_t bytes = weft_buffer_bytes(buffer);
    int *values = malloc(bytes + 1);
    for (size_t i = 0; i < bytes / sizeof(int); i++)
        values[i] = (int)i;
    weft_status status = weft_write(buffer, values, bytes);
    free(values);
    OK(status);
    return buffer;
}

void expect_bytes(const weft_buffer *buffer, const void *expected, size_t bytes, int line)
{
    unsigned char *found = malloc(bytes);
    weft_status status = weft_read(buffer, found, bytes);
    size_t same = 0;
    while (!status && same < bytes && found[same] == ((const unsigned char *)expected)[same])
        same++;
    free(found);
    cr_assert(!status, "line %d: %s", line, weft_error());
    cr_assert(same == bytes, "line %d: element %zu differs", line,
              same / weft_type_size(weft_buffer_type(buffer)));
}

weft_status double_slowly(weft_buffer *x)
{
    static weft_kernel *kernel;
    if (!kernel)
        kernel = kernel_of("@kernel void slow(int x[n], int trips) @ndrange(n) {"
                           "    u32 state = 1;"
                           "    for (int i = 0; i < trips; i++) state = state * state + 0x9e3779b1;"
                           "    x[@index(global)] = 2 * x[@index(global)] + (state != 7); }");
    return weft_launch(kernel, x, weft_device_describe(device)->is_gpu ? 2000000 : 60000);
}

bool axpy_works(weft_device *on)
{
    float x[3] = {1, 2, 3}, y[3] = {10, 20, 30};
    weft_module *module = weft_compile(on, "axpy.weft", axpy_source, NULL);
    weft_buffer *dx = weft_buffer_new(on, WEFT_F32, WEFT_SHAPE(3), x);
    weft_buffer *dy = weft_buffer_new(on, WEFT_F32, WEFT_SHAPE(3), y);
    bool failed =
        weft_launch(weft_kernel_get(module, "axpy"), dy, dx, 2) || weft_read(dy, y, sizeof y);
    weft_buffer_free(dx);
    weft_buffer_free(dy);
    weft_module_free(module);
    return !failed && y[0] == 12 && y[1] == 24 && y[2] == 36;
}

int start_child(bool (*work)(void))
{
    pid_t child = fork();
    if (!child)
        _exit(!work());
    cr_assert(child > 0);
    return child;
}

bool child_succeeded(int child)
{
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && !WEXITSTATUS(status);
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    if (!*scratch_folder) {
        const char *base = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/weft test XXXXXX",
                 base ? base : "/tmp");
        cr_assert(mkdtemp(scratch_folder));
    }
    snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    return path;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && !fclose(file), "cannot write %s", path);
}

static struct {
    int descriptor, original;
    FILE *file;
} capture;

void capture_start(int descriptor)
{
    fflush(NULL);
    capture.descriptor = descriptor;
    capture.original = dup(descriptor);
    capture.file = tmpfile();
    cr_assert(capture.file && dup2(fileno(capture.file), descriptor) == descriptor);
}

/* It does not flush: what Weft has printed must already be out. */
const char *capture_end(void)
{
    dup2(capture.original, capture.descriptor);
    close(capture.original);
    off_t size = lseek(fileno(capture.file), 0, SEEK_END);
    free(captured);
    captured = calloc(1, (size_t)size + 1);
    cr_assert(pread(fileno(capture.file), captured, (size_t)size, 0) == size);
    fclose(capture.file);
    return captured;
}

int count_of(const char *part, const char *text)
{
    int count = 0;
    for (size_t length = strlen(part); *text; text++)
        count += *text == *part && !strncmp(text, part, length);
    return count;
}
