/* Peers with work to do are compiled where they run, so that -march=native means this machine even
 * when the benchmark was built on another. */
#include "peers.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_WORDS = 64
};

static const char **append(const char **end, const char *const *words)
{
    while (*words)
        *end++ = *words++;
    return end;
}

static void build(const struct platform *platform, const char *name, const char *library)
{
    const char *source =
        formatted("bench/peers/%s/%s.%s", platform->folder, name, platform->extension);
    const char *words[MAX_WORDS] = {0};
    const char **end = append(words, platform->command);
    end = append(end, (const char *[]){source, "-o", library, NULL});
    append(end, platform->libraries);
    if (!run_program(words))
        die("cannot build %s", source);
}

static const char *own_folder(void)
{
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        die("cannot find this program's folder");
    return formatted("%s", dirname(path));
}

static const char *find_library(const struct platform *platform, const char *name,
                                const char *scratch)
{
    const char *folder = platform->command ? scratch : own_folder();
    const char *path = formatted("%s/%s-%s.so", folder, platform->folder, name);
    if (access(path, F_OK) == 0)
        return path;
    if (!platform->command)
        die("%s is missing; build it where the packages in docs/performance.md are installed",
            path);
    build(platform, name, path);
    return path;
}

struct peer peer_load(const struct platform *platform, const char *name, const char *scratch,
                      const weft_device *device)
{
    void *library = dlopen(find_library(platform, name, scratch), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        die("%s", dlerror());
    __typeof__(peer_open) *open_device = dlsym(library, "peer_open");
    if (open_device)
        open_device(weft_device_name(device));
    return (struct peer){
        .run = dlsym(library, "peer_run"),
        .compile = dlsym(library, "peer_compile"),
        .upload = dlsym(library, "peer_upload"),
        .download = dlsym(library, "peer_download"),
        .wait = dlsym(library, "peer_wait"),
    };
}
