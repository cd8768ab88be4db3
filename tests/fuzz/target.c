#include "target.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <weft/weft.h>

static char folder[] = P_tmpdir "/weft-fuzz-XXXXXX";

void fail_to_hold(const char *what)
{
    fprintf(stderr, "It is not so that %s. The last error was:\n%s\n", what, weft_error());
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    if (!*path)
        require(mkdtemp(folder) && !atexit(remove_folder), "a scratch folder is made");
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "w");
    require(file && fwrite(data, 1, size, file) == size && !fclose(file), "a file is written");
}

uint8_t *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "r");
    require(file && !fstat(fileno(file), &status), "a file opens");
    *size = (size_t)status.st_size;
    uint8_t *data = malloc(*size + 1);
    require(data && fread(data, 1, *size, file) == *size && !fclose(file), "a file is read");
    return data;
}
