/* Runs the tests of the built-in functions on the device that WEFT_BACKEND names. */
#include "harness.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_SAMPLES = 20000,
    EXIT_USAGE = 2,
    EXIT_SKIPPED = 77
};

static void require(bool success, const char *reason)
{
    if (success)
        return;
    fprintf(stderr, "%s\n", reason ? reason : weft_error());
    exit(EXIT_FAILURE);
}

bool is_selected(const struct run *run, const char *name, const char *group)
{
    return !run->only || strcmp(run->only, name) == 0 || strcmp(run->only, group) == 0;
}

void report(struct run *run, bool passed, const char *format, ...)
{
    run->checked++;
    run->failed += !passed;
    if (passed && !run->verbose)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs(passed ? "ok   " : "FAIL ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
}

/* SplitMix64 */
bool may_flush_subnormals(const struct run *run)
{
    return strcmp(weft_device_describe(run->device)->backend, "vulkan") == 0;
}

uint64_t random_bits(struct run *run)
{
    uint64_t bits = run->random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

int random_below(struct run *run, int count)
{
    return (int)(random_bits(run) % (uint64_t)count);
}

real random_between(struct run *run, real low, real high)
{
    return low + (high - low) * ((real)random_bits(run) * 0x1p-64L);
}

struct array array_new(weft_type type, size_t count)
{
    struct array array = {type, calloc(count, weft_type_size(type))};
    require(array.data != NULL, "out of memory");
    return array;
}

weft_module *compile_expressions(const struct run *run, const char *const *expressions, int count)
{
    char *source = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&source, &length);
    require(stream != NULL, "out of memory");
    fputs("@kernel void apply<R, T>(R result[n], const T xs[n], const T ys[n], int which)\n"
          "    @ndrange(n)\n"
          "{\n"
          "    long i = @index(global);\n"
          "    auto x = xs[i];\n"
          "    auto y = ys[i];\n",
          stream);
    for (int i = 0; i < count; i++)
        if (expressions[i])
            fprintf(stream, "    if (which == %d)\n        result[i] = %s;\n", i, expressions[i]);
    fputs("}\n", stream);
    require(fclose(stream) == 0, "out of memory");
    weft_module *module = weft_compile(run->device, "apply.weft", source, NULL);
    free(source);
    require(module != NULL, NULL);
    return module;
}

void evaluate(const struct run *run, weft_module *module, int which, size_t count,
              struct array result, struct array x, struct array y)
{
    weft_shape shape = WEFT_SHAPE((int64_t)count);
    weft_buffer *results = weft_buffer_new(run->device, result.type, shape, NULL);
    weft_buffer *xs = weft_buffer_new(run->device, x.type, shape, x.data);
    weft_buffer *ys = weft_buffer_new(run->device, y.type, shape, y.data);
    require(!weft_launch(weft_kernel_get(module, "apply"), results, xs, ys, which), NULL);
    /* The interpreter reports mod(x, 0), which has a result all the same. */
    require(!weft_wait(run->device) || strstr(weft_error(), "integer division by zero"), NULL);
    require(!weft_read(results, result.data, count * weft_type_size(result.type)), NULL);
    weft_buffer_free(results);
    weft_buffer_free(xs);
    weft_buffer_free(ys);
}

static bool parse_options(struct run *run, int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "vn:")) != -1;) {
        char *end = NULL;
        if (option == 'v')
            run->verbose = true;
        else if (option != 'n' || (run->samples = strtol(optarg, &end, 10)) <= 0 || *end)
            return false;
    }
    run->only = argv[optind];
    return argc - optind <= 1;
}

int main(int argc, char **argv)
{
    struct run run = {.samples = DEFAULT_SAMPLES};
    if (!parse_options(&run, argc, argv)) {
        fprintf(stderr, "usage: %s [-v] [-n SAMPLES] [FUNCTION or GROUP]\n", argv[0]);
        return EXIT_USAGE;
    }
    if (LDBL_MANT_DIG < 64) {
        puts("skipped: long double is too narrow here to judge double");
        return EXIT_SKIPPED;
    }
    run.device = weft_open(NULL);
    require(run.device != NULL, NULL);
    test_floats(&run);
    test_integers(&run);
    test_conversions(&run);
    printf("%s: %d of %d checks passed\n", weft_device_name(run.device), run.checked - run.failed,
           run.checked);
    weft_close(run.device);
    require(run.checked > 0, "no function or group has that name; -v lists the functions");
    return run.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
