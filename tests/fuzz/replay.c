/* Gives a fuzz target each file of the current folder, with no need of libFuzzer. */
#include "target.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    glob_t inputs;
    require(!glob("*", 0, NULL, &inputs), "there are inputs");
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        fprintf(stderr, "%s\n", inputs.gl_pathv[i]);
        size_t size;
        uint8_t *input = read_file(inputs.gl_pathv[i], &size);
        LLVMFuzzerTestOneInput(input, size);
        free(input);
    }
    printf("%zu passed, 0 failed\n", inputs.gl_pathc);
    globfree(&inputs);
    return 0;
}
