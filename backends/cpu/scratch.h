/* A private temporary folder, for the files that the C compiler and the loader need. */
#ifndef WEFT_BACKENDS_CPU_SCRATCH_H
#define WEFT_BACKENDS_CPU_SCRATCH_H

#include "base/arena.h"

/* Runs `work` with a new arena and a new folder, then removes both, with the folder's files. */
weft_status scratch_try(void (*work)(struct arena *, const char *folder, void *), void *context);

/* Makes a file, and gives its path. */
const char *scratch_write(struct arena *arena, const char *folder, const char *name,
                          const void *bytes, size_t size);

/* A file's bytes, terminated. A file that cannot be read is empty. */
char *scratch_read(struct arena *arena, const char *path, size_t *size);

#endif
