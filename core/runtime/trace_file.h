/* The file that WEFT_TRACE names, in the JSON form of Chrome's Trace Event Format. A process has
 * one, which all of its devices share. It is whole after every write. */
#ifndef WEFT_RUNTIME_TRACE_FILE_H
#define WEFT_RUNTIME_TRACE_FILE_H

#include "base/text.h"

struct trace_file;

struct trace_event {
    const char *name, *category;
    int track;
    double start, seconds; /* by host_seconds() */
    int64_t bytes;         /* or 0 */
};

/* `*out` is NULL if the variable is unset. */
weft_status trace_file_open(struct trace_file **out);
/* A number that no thread, and no other track, has. */
int trace_file_new_track(struct trace_file *file, struct text *out, const char *name);
void trace_file_format(const struct trace_file *file, struct text *out,
                       const struct trace_event *event);
/* Adds what the two above have put in `events`. If the disk is full, they are left out. */
void trace_file_append(struct trace_file *file, const struct text *events);

#endif
