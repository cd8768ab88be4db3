/* Peers are compiled where they run, so that -march=native means this machine even when the
 * benchmark was built on another. */
#include "peers.h"

#include <dlfcn.h>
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

struct peer peer_load(const struct platform *platform, const char *name, const char *scratch)
{
    const char *path = formatted("%s/%s-%s.so", scratch, platform->folder, name);
    if (access(path, F_OK) != 0)
        build(platform, name, path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        die("%s", dlerror());
    return (struct peer){
        .run = dlsym(library, "peer_run"),
        .compile = dlsym(library, "peer_compile"),
        .upload = dlsym(library, "peer_upload"),
        .download = dlsym(library, "peer_download"),
        .wait = dlsym(library, "peer_wait"),
    };
}
