/* What the API's tests share. Criterion runs each test in a process of its own, on the device that
 * WEFT_BACKEND chooses. */
#ifndef WEFT_TESTS_API_SUPPORT_H
#define WEFT_TESTS_API_SUPPORT_H

#include <criterion/criterion.h>
#include <string.h>
#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A suite's fixtures open and close it. */
extern weft_device *device;
void open_device(void);
void close_device(void);
/* Criterion's own skip does not run the closing fixture. */
void skip(const char *reason);
/* Asks WEFT_BACKEND, so that no device need be open. */
bool is_interpreted(void);

/* Whether the device is this backend's. */
bool is_on(const char *backend);

/* The fixtures free what these three give. A failure ends the test. */
weft_buffer *keep(weft_buffer *buffer);
weft_buffer *buffer_of(weft_type type, weft_shape shape, const void *data);
weft_module *module_of(const char *source);
/* The first kernel of module_of(source). */
weft_kernel *kernel_of(const char *source);

/* Holds 0, 1, 2, ... as ints. */
weft_buffer *counting(weft_shape shape);
void expect_bytes(const weft_buffer *buffer, const void *expected, size_t bytes, int line);

/* x[i] = 2 * x[i] + 1, on ints, after so much other work that a call which failed to wait for it
 * would see the old values. */
weft_status double_slowly(weft_buffer *x);

extern const char axpy_source[];
/* Compiles and runs axpy, and says whether all went right. It asserts nothing, and so may be called
 * from other threads and from child processes. */
bool axpy_works(weft_device *on);
/* Runs `work` in a child of fork(). */
int start_child(bool (*work)(void));
bool child_succeeded(int child);

/* A path in a new folder, which the fixtures remove. It lasts until the next call. */
const char *scratch_path(const char *name);
void write_file(const char *path, const char *text);
/* Gathers what is written to a descriptor. The text lasts until the next capture. */
void capture_start(int descriptor);
const char *capture_end(void);
int count_of(const char *part, const char *text);

#ifdef __cplusplus
}
#endif

#define SUITE(name) TestSuite(name, .init = open_device, .fini = close_device)
#define OK(call) cr_assert((call) == WEFT_OK, "%s", weft_error())
#define SAYS(part) cr_assert(strstr(weft_error(), part), "no \"%s\" in: %s", part, weft_error())
#define FAILS(call, status, part)                                                           \
    do {                                                                                    \
        cr_assert((call) == (status), "wrong status; the last error is: %s", weft_error()); \
        SAYS(part);                                                                         \
    } while (0)
#define REFUSED(call, part) FAILS(call, WEFT_ERROR_ARGUMENT, part)
#define GIVES_NULL(call, part) FAILS(call, NULL, part)
#define HOLDS(buffer, type, ...)                                     \
    do {                                                             \
        const type expected_[] = {__VA_ARGS__};                      \
        expect_bytes(buffer, expected_, sizeof expected_, __LINE__); \
    } while (0)

#endif
