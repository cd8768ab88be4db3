/* The C compiler alone, with those of the backend's flags that bear on its time. */
#include "platform.h"

#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

void peer_compile(const char *source, const char *scratch_folder)
{
    char input[PATH_MAX], output[PATH_MAX];
    snprintf(input, sizeof input, "%s/kernel.c", scratch_folder);
    snprintf(output, sizeof output, "%s/kernel.so", scratch_folder);
    char *words[] = {"cc",
                     "-O2",
                     "-march=native",
                     "-pipe",
                     "-fPIC",
                     "-shared",
                     "-nostartfiles",
                     "-fno-math-errno",
                     "-ffp-contract=off",
                     "-fno-strict-aliasing",
                     "-w",
                     input,
                     "-o",
                     output,
                     "-lm",
                     NULL};
    FILE *file = fopen(input, "w");
    pid_t child;
    int status;
    if (!file || fputs(source, file) < 0 || fclose(file) ||
        posix_spawnp(&child, words[0], NULL, NULL, words, environ) ||
        waitpid(child, &status, 0) < 0 || status) {
        fprintf(stderr, "peer: cc could not compile %s\n", input);
        exit(EXIT_FAILURE);
    }
}
