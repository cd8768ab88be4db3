/* Compiles CUDA source files as the backend would for an H100. It needs NVRTC, but no GPU. */
#include <stdio.h>

enum {
    EXIT_SKIPPED = 77
};

#ifdef WEFT_HAVE_CUDA

#include "backends/cuda/compiler.h"

#include <stdlib.h>

enum {
    DRIVER_MAJOR = 13,
    ARCHITECTURE = 90
};

/* From malloc; NULL if the file cannot be read or is empty. */
static char *read_source(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    char *source = NULL;
    size_t capacity = 0;
    if (getdelim(&source, &capacity, '\0', file) <= 0) {
        free(source);
        source = NULL;
    }
    fclose(file);
    return source;
}

static bool compiles(const struct nvrtc *nvrtc, const char *path)
{
    char *source = read_source(path);
    struct binary binary = {0};
    weft_status status = source ? nvrtc_build(nvrtc, false, source, &binary)
                                : error_set(WEFT_ERROR_SYSTEM, "no source can be read");
    if (status)
        printf("%s: %s\n", path, error_message());
    free(binary.bytes);
    free(source);
    return status == WEFT_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: compile FILE...\n", stderr);
        return 2;
    }
    struct nvrtc nvrtc;
    if (nvrtc_open(DRIVER_MAJOR, ARCHITECTURE, &nvrtc)) {
        printf("skipped: %s\n", error_message());
        return EXIT_SKIPPED;
    }
    int failed = 0;
    for (int i = 1; i < argc; i++)
        failed += !compiles(&nvrtc, argv[i]);
    printf("%d passed, %d failed\n", argc - 1 - failed, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

#else

int main(void)
{
    puts("skipped: Weft was built without the CUDA backend");
    return EXIT_SKIPPED;
}

#endif
