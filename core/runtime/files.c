#include "runtime/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

static size_t read_up_to(int file, char *bytes, size_t size, off_t offset)
{
    size_t done = 0;
    for (ssize_t count; done < size; done += (size_t)count) {
        count = TEMP_FAILURE_RETRY(pread(file, bytes + done, size - done, offset + (off_t)done));
        if (count <= 0)
            break;
    }
    return done;
}

size_t file_read_start(const char *path, char *out, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t count = file < 0 ? 0 : read_up_to(file, out, size - 1, 0);
    if (file >= 0)
        close(file);
    out[count] = '\0';
    return count;
}

bool file_read_at(int file, void *bytes, size_t size, off_t offset)
{
    return read_up_to(file, bytes, size, offset) == size;
}

/* A write past `ulimit -f` would end the process with SIGXFSZ. */
static bool may_reach(off_t end)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || (rlim_t)end <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool file_write_at(int file, const void *bytes, size_t size, off_t offset)
{
    if (!may_reach(offset + (off_t)size))
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(file, (const char *)bytes + done, size - done, offset + (off_t)done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}
