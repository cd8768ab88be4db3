#include "threads.h"

#include "support.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double longest_spin_seconds = 5;

static cpu_set_t given_cores;

static void note_cores(void)
{
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

/* OpenMP pins the thread as it is loaded, so this comes before any library starts. */
__attribute__((used, section(".preinit_array"))) static void (*const first_call)(void) = note_cores;

cpu_set_t use_given_cores(void)
{
    cpu_set_t before;
    sched_getaffinity(0, sizeof before, &before);
    sched_setaffinity(0, sizeof given_cores, &given_cores);
    return before;
}

static bool is_running(const char *thread)
{
    char path[PATH_MAX], line[128];
    snprintf(path, sizeof path, "/proc/self/task/%s/stat", thread);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

static int running_threads(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        die("cannot list /proc/self/task");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(threads));)
        count += entry->d_name[0] != '.' && is_running(entry->d_name);
    closedir(threads);
    return count;
}

void wait_for_idle_threads(void)
{
    double start = seconds_now();
    while (running_threads() > 1) {
        if (seconds_now() - start > longest_spin_seconds)
            die("idle threads keep spinning, and would slow the other side; unset OMP_WAIT_POLICY");
        usleep(500);
    }
}
