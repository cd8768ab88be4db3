/* Peers with work to do are compiled where they run, so that -march=native means this machine even
 * when the benchmark was built on another. */
#include "peers.h"

#include "threads.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_WORDS = 64
};

static const char *own_folder(void)
{
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        die("cannot find this program's folder");
    return formatted("%s", dirname(path));
}

static const char *file_name(struct peer_name peer)
{
    return peer.platform->file ? peer.platform->file : peer.name;
}

static const char *library_path(struct peer_name peer, const char *folder)
{
    return formatted("%s/%s-%s.so", peer.platform->command ? folder : own_folder(),
                     peer.platform->folder, file_name(peer));
}

static const char **append(const char **end, const char *const *words)
{
    while (*words)
        *end++ = *words++;
    return end;
}

static pid_t start_build(struct peer_name peer, const char *folder)
{
    const struct platform *platform = peer.platform;
    const char *source =
        formatted("bench/peers/%s/%s.%s", platform->folder, file_name(peer), platform->extension);
    const char *words[MAX_WORDS] = {0};
    const char **end = append(words, platform->command);
    end = append(end, (const char *[]){source, "-o", library_path(peer, folder), NULL});
    append(end, platform->libraries);
    return start_program(words);
}

static bool needs_build(const struct peer_name *peers, int index, const char *folder)
{
    struct peer_name peer = peers[index];
    for (int i = 0; i < index; i++)
        if (peers[i].platform == peer.platform && strcmp(file_name(peers[i]), file_name(peer)) == 0)
            return false;
    return peer.platform->command && access(library_path(peer, folder), F_OK) != 0;
}

void peers_build(const struct peer_name *peers, int count, const char *folder)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pid_t *builds = zeroed((size_t)(count + 1) * sizeof *builds);
    int started = 0, finished = 0;
    for (int i = 0; i < count; i++) {
        if (!needs_build(peers, i, folder))
            continue;
        if (started - finished == cores)
            finish_program(builds[finished++]);
        builds[started++] = start_build(peers[i], folder);
    }
    while (finished < started)
        finish_program(builds[finished++]);
    free(builds);
}

static void *open_library(const char *path, const weft_device *device)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (library)
        return library;
    /* The peer may start threads. */
    cpu_set_t cores = use_given_cores();
    if (!(library = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        die("%s; docs/performance.md says what the peers need", dlerror());
    __typeof__(peer_open) *open_device = dlsym(library, "peer_open");
    if (open_device)
        open_device(weft_device_name(device));
    sched_setaffinity(0, sizeof cores, &cores);
    return library;
}

static void *find_for_kernel(void *library, const char *function, struct peer_name peer)
{
    void *own = dlsym(library, formatted("%s_%s", function, peer.name));
    return own ? own : dlsym(library, function);
}

struct peer peer_load(struct peer_name peer, const char *folder, const weft_device *device)
{
    void *library = open_library(library_path(peer, folder), device);
    return (struct peer){
        .run = find_for_kernel(library, "peer_run", peer),
        .prepare = find_for_kernel(library, "peer_prepare", peer),
        .reset = find_for_kernel(library, "peer_reset", peer),
        .compile = dlsym(library, "peer_compile"),
        .describe = dlsym(library, "peer_describe"),
        .upload = dlsym(library, "peer_upload"),
        .release = dlsym(library, "peer_free"),
        .download = dlsym(library, "peer_download"),
        .wait = dlsym(library, "peer_wait"),
    };
}
