#include "census.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long count_files(const char *folder)
{
    DIR *list = opendir(folder);
    cr_assert(list, "cannot list %s", folder);
    long count = 0;
    for (const struct dirent *entry; (entry = readdir(list));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(list);
    return count;
}

static long count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "cannot read %s", path);
    long count = 0;
    for (int next; (next = getc(file)) != EOF;)
        count += next == '\n';
    fclose(file);
    return count;
}

static long resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(line + strcspn(line, " "), NULL, 10) * getpagesize();
}

struct census census_take(void)
{
    malloc_trim(0); /* so that what has been freed is not resident */
    struct mallinfo2 heap = mallinfo2();
    return (struct census){(long)(heap.uordblks + heap.hblkhd), resident_bytes(),
                           count_files("/proc/self/fd"), count_files("/proc/self/task"),
                           count_lines("/proc/self/maps")};
}
