/* Reading and writing files, in ways that need no memory and raise no signal. */
#ifndef WEFT_RUNTIME_FILES_H
#define WEFT_RUNTIME_FILES_H

#include <stdbool.h>
#include <sys/types.h>

/* Reads up to `size` - 1 bytes, terminates them, and gives their count. A file that cannot be read
 * is empty. */
size_t file_read_start(const char *path, char *out, size_t size);

/* These give false unless all the bytes were moved. The second then sets errno. */
bool file_read_at(int file, void *bytes, size_t size, off_t offset);
bool file_write_at(int file, const void *bytes, size_t size, off_t offset);

#endif
