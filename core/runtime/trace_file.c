#include "runtime/trace_file.h"

#include "runtime/files.h"
#include "runtime/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENDING "\n]}\n"

enum {
    FIRST_TRACK = 1 << 23 /* above Linux's numbers for threads */
};

struct trace_file {
    const struct trace_file *parents; /* after fork() */
    unsigned generation;
    int process;
    double origin;
    _Atomic int track_count;
    pthread_mutex_t lock; /* guards the rest */
    int descriptor;       /* -1 until it is open */
    off_t length;         /* without the ending */
};

static void add_string(struct text *out, const char *text)
{
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            text_format(out, "\\u%04x", *at);
        else
            text_add_bytes(out, (const char *)at, 1);
    text_add(out, "\"");
}

/* Without %f, which follows the program's locale. */
static void add_microseconds(struct text *out, const char *key, double seconds)
{
    int64_t nanoseconds = seconds > 0 ? (int64_t)(seconds * 1e9) : 0;
    text_format(out, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000,
                (int)(nanoseconds % 1000));
}

static void add_label(const struct trace_file *file, struct text *out, const char *kind, int track,
                      const char *name)
{
    text_format(out, "{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"%s\",\"args\":{\"name\":",
                file->process, track, kind);
    add_string(out, name);
    text_add(out, "}}");
}

int trace_file_new_track(struct trace_file *file, struct text *out, const char *name)
{
    int track = FIRST_TRACK + file->track_count++;
    text_add(out, ",\n");
    add_label(file, out, "thread_name", track, name);
    return track;
}

void trace_file_format(const struct trace_file *file, struct text *out,
                       const struct trace_event *event)
{
    text_format(out,
                ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"cat\":\"%s\",\"name\":", file->process,
                event->track, event->category);
    add_string(out, event->name);
    add_microseconds(out, "ts", event->start - file->origin);
    add_microseconds(out, "dur", event->seconds);
    if (event->bytes)
        text_format(out, ",\"args\":{\"bytes\":%" PRId64 "}", event->bytes);
    text_add(out, "}");
}

static bool append_locked(struct trace_file *file, const struct text *events)
{
    off_t end = file->length + (off_t)events->length;
    if (file_write_at(file->descriptor, events->chars, events->length, file->length) &&
        file_write_at(file->descriptor, ENDING, strlen(ENDING), end)) {
        file->length = end;
        return true;
    }
    int cause = errno;
    if (!ftruncate(file->descriptor, file->length))
        file_write_at(file->descriptor, ENDING, strlen(ENDING), file->length);
    errno = cause;
    return false;
}

void trace_file_append(struct trace_file *file, const struct text *events)
{
    pthread_mutex_lock(&file->lock);
    append_locked(file, events);
    pthread_mutex_unlock(&file->lock);
}

/* A child of fork() must not write over its parent's file. */
static const char *file_name(struct arena *arena, const struct trace_file *file)
{
    const char *setting = environment_text("WEFT_TRACE"), *mark = strstr(setting, "%p");
    if (mark)
        return arena_format(arena, "%.*s%d%s", (int)(mark - setting), setting, file->process,
                            mark + 2);
    return file->parents ? arena_format(arena, "%s.%d", setting, file->process) : setting;
}

static void create(struct arena *arena, void *context)
{
    struct trace_file *file = context;
    const char *name = file_name(arena, file);
    struct text opening = {arena};
    text_add(&opening, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    add_label(file, &opening, "process_name", file->process, program_invocation_short_name);
    file->descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file->descriptor >= 0 && append_locked(file, &opening))
        return;
    error_set(WEFT_ERROR_SYSTEM, "WEFT_TRACE: cannot write %s: %s; name an ordinary file", name,
              strerror(errno));
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    arena_leave(arena);
}

/* Takes no lock, which a child of fork() could inherit while it was held. */
static struct trace_file *this_processes(void)
{
    static struct trace_file *_Atomic shared;
    struct trace_file *known = shared;
    if (known && !process_inherited(known->generation))
        return known;
    struct trace_file *fresh = host_allocate(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (struct trace_file){known,
                                 process_generation(),
                                 getpid(),
                                 host_seconds(),
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .descriptor = -1};
    if (atomic_compare_exchange_strong(&shared, &known, fresh))
        return fresh;
    free(fresh);
    return known;
}

weft_status trace_file_open(struct trace_file **out)
{
    *out = NULL;
    if (!environment_text("WEFT_TRACE"))
        return WEFT_OK;
    struct trace_file *file = *out = this_processes();
    if (!file)
        return WEFT_ERROR_MEMORY;
    struct arena arena = {0};
    pthread_mutex_lock(&file->lock);
    weft_status status = file->descriptor < 0 ? arena_try(&arena, create, file) : WEFT_OK;
    pthread_mutex_unlock(&file->lock);
    arena_free(&arena);
    return status;
}
