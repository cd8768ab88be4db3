#include "jobs.h"

#include <stdlib.h>
#include <string.h>

struct row job_row(const struct job *job, const struct settings *settings)
{
    const struct row *row = row_at(job->row);
    return settings->is_against_unoptimized ? row_against_unoptimized(*row) : *row;
}

/* Beside unoptimized code, rows that differ only in size or rival are the same. */
static bool is_same(const struct job *a, const struct job *b, const struct settings *settings)
{
    const struct row *first = row_at(a->row), *second = row_at(b->row);
    bool is_alike = settings->is_against_unoptimized && first->workload == second->workload &&
                    strcmp(first->backend, second->backend) == 0;
    return (first == second || is_alike) &&
           memcmp(a->size.extents, b->size.extents, sizeof a->size.extents) == 0;
}

static void add_job(struct jobs *jobs, struct job job, const struct settings *settings)
{
    for (int i = 0; i < jobs->count; i++)
        if (is_same(&jobs->items[i], &job, settings)) {
            jobs->items[i].is_named |= job.is_named;
            return;
        }
    struct job *items = realloc(jobs->items, (size_t)(jobs->count + 1) * sizeof job);
    if (!items)
        die("out of memory");
    int place = jobs->count++;
    for (; place > 0 && items[place - 1].row > job.row; place--)
        items[place] = items[place - 1];
    items[place] = job;
    jobs->items = items;
}

static bool add_sizes(struct jobs *jobs, struct job job, const char *sizes,
                      const struct settings *settings)
{
    do {
        if (!size_read(&sizes, row_at(job.row)->workload->rank, &job.size))
            return false;
        add_job(jobs, job, settings);
    } while (*sizes);
    return true;
}

static bool add_row(struct jobs *jobs, struct job job, const char *sizes,
                    const struct settings *settings)
{
    if (sizes)
        return add_sizes(jobs, job, sizes, settings);
    return add_sizes(jobs, job, job_row(&job, settings).contest.sizes, settings) &&
           (!settings->adds_full_size ||
            add_sizes(jobs, job, row_at(job.row)->contest.sizes, settings));
}

static bool is_word(const char *text, const char *word)
{
    size_t length = strcspn(text, ":");
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static bool names_row(const char *text, const struct row *row)
{
    return is_word(text, row->name) || is_word(text, row->group);
}

static bool names_row_with_backend(const char *text, const struct row *row)
{
    size_t length = strlen(row->backend);
    return is_word(text, row->backend) ||
           (strncmp(text, row->backend, length) == 0 && text[length] == '/' &&
            names_row(text + length + 1, row));
}

static bool suits(const struct row *row, const struct settings *settings)
{
    return !settings->is_against_unoptimized ||
           (row->measure == MEASURE_STEADY && row->workload->small_sizes);
}

const char *jobs_choose(struct jobs *jobs, const char *word, const struct settings *settings)
{
    const char *colon = word ? strchr(word, ':') : NULL;
    bool found = false;
    const struct row *row;
    for (int i = 0; (row = row_at(i)); i++) {
        struct job job = {.row = i, .is_named = word && names_row_with_backend(word, row)};
        if (!suits(row, settings) || (word && !job.is_named && !names_row(word, row)))
            continue;
        if (!add_row(jobs, job, colon ? colon + 1 : NULL, settings))
            return formatted("a size for %s is one positive number%s", row->name,
                             row->workload->rank == 1
                                 ? ""
                                 : formatted(", or %d joined by x", row->workload->rank));
        found = true;
    }
    return found ? NULL : "there is no such row, group or backend";
}
