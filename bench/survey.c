#include "survey.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_BACKENDS = 8
};

struct finding {
    const char *backend;
    weft_device *device; /* NULL if it does not start */
    bool is_fit;
};

/* Says what the backend's device is, or why there is none. */
static struct finding introduce(const char *backend)
{
    weft_device *device = weft_open(backend);
    if (!device) {
        printf("%s: does not start: %s\n", backend, weft_error());
        return (struct finding){backend};
    }
    const weft_device_info *info = weft_device_describe(device);
    bool is_fit = info->is_gpu || strcmp(backend, "cpu") == 0;
    printf("%s: %s (%s), %d compute units%s\n", backend, info->name, info->features,
           info->compute_units, is_fit ? "" : "; not a GPU, so its rows run only if named");
    return (struct finding){backend, device, is_fit};
}

static struct finding look_up(const char *backend)
{
    static struct finding findings[MAX_BACKENDS];
    static int count;
    for (int i = 0; i < count; i++)
        if (strcmp(findings[i].backend, backend) == 0)
            return findings[i];
    return findings[count++] = introduce(backend);
}

static enum state outlook(const struct job *job, const struct settings *settings)
{
    struct row row = job_row(job, settings);
    struct finding own = look_up(row.backend);
    if (!own.device)
        return job->is_named ? FAILED : SKIPPED;
    if (!own.is_fit && !job->is_named)
        return SKIPPED;
    const struct rival *rival = row.contest.rival;
    return rival && rival->backend && !look_up(rival->backend).device ? SKIPPED : CHOSEN;
}

void survey_devices(struct jobs *jobs, const struct settings *settings)
{
    for (int i = 0; i < jobs->count; i++)
        jobs->items[i].state = outlook(&jobs->items[i], settings);
    fflush(stdout);
}
