#include "report.h"

#include <stdio.h>
#include <string.h>

enum column {
    ROW,
    SIZE,
    TIME,
    RATE,
    PEER,
    PEER_TIME,
    PEER_RATE,
    RATIO,
    NOISE,
    GOAL,
    RESULT,
    COLUMN_COUNT
};

/* A negative width aligns to the left. */
static const struct {
    const char *title;
    int width;
} columns[COLUMN_COUNT] = {
    {"Row", -22},     {"Size", 14},  {"Weft", 8},  {"Rate", 13},  {"Peer", -11},  {"Its time", 8},
    {"Its rate", 13}, {"Ratio", 12}, {"Noise", 5}, {"Goal", -15}, {"Result", -7},
};

struct line {
    const char *cells[COLUMN_COUNT]; /* NULL is blank */
};

static const char *amount(const struct row *row, double value)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (row->measure == MEASURE_MEMORY)
        return formatted("%.3g MB", value / 1e6);
    int unit = 0;
    for (; value < 0.9995 && unit < COUNT_OF(units) - 1; unit++)
        value *= 1000;
    return formatted("%.3g %s", value, units[unit]);
}

static const char *rate(const struct row *row, double per_second)
{
    if (per_second == 0)
        return NULL;
    if (row->workload->rate == RATE_BYTES)
        return formatted("%.*f GB/s", per_second < 1e11, per_second / 1e9);
    return per_second < 0.9995e12 ? formatted("%.3g GFLOP/s", per_second / 1e9)
                                  : formatted("%.3g TFLOP/s", per_second / 1e12);
}

static const char *goal(const struct row *row)
{
    double target = row->contest.target;
    switch (row->contest.goal) {
    case SPEED_AT_LEAST:
        return formatted("at least %.3gx", target);
    case TIME_AT_MOST:
        return formatted("at most %.3gx", target);
    case RATE_AT_LEAST:
        return rate(row, target);
    default:
        return formatted("under %s", amount(row, target));
    }
}

static bool is_met(const struct contest *contest, const struct figures *figures)
{
    switch (contest->goal) {
    case SPEED_AT_LEAST:
        return figures->speed >= contest->target;
    case TIME_AT_MOST:
        return 1 / figures->speed <= contest->target;
    case RATE_AT_LEAST:
        return figures->work / figures->weft >= contest->target;
    default:
        return figures->weft < contest->target;
    }
}

/* A question mark says that noise could turn the verdict. */
static const char *verdict(const struct contest *contest, const struct figures *figures)
{
    bool is_unclear = contest->goal == SPEED_AT_LEAST && figures->lowest_speed < contest->target &&
                      figures->highest_speed >= contest->target;
    return formatted("%s%s", is_met(contest, figures) ? "met" : "MISSED", is_unclear ? "?" : "");
}

static void add_rival(struct line *line, const struct row *row, const struct figures *figures)
{
    line->cells[PEER] = row->measure == MEASURE_STEADY ? row->contest.rival->label : "compiler";
    line->cells[PEER_TIME] = amount(row, figures->rival);
    /* A limit on time beside another workload means that it does less. */
    if (row->contest.goal != TIME_AT_MOST || !row->contest.rival->workload)
        line->cells[PEER_RATE] = rate(row, figures->work / figures->rival);
    line->cells[RATIO] = row->contest.goal == TIME_AT_MOST
                             ? formatted("%.2fx time", 1 / figures->speed)
                             : formatted("%.2fx speed", figures->speed);
    if (figures->highest_speed > 0)
        line->cells[NOISE] = formatted(
            "%.1f%%", 50 * (figures->highest_speed - figures->lowest_speed) / figures->speed);
}

static struct line describe(const struct job *job, enum state state,
                            const struct settings *settings)
{
    struct row row = job_row(job, settings);
    struct line line = {{formatted("%s/%s", row.backend, row.name), job->size.text}};
    if (state != MEASURED) {
        line.cells[RESULT] = state == FAILED ? "FAILED" : "skipped";
        return line;
    }
    const struct figures *figures = &job->figures;
    line.cells[TIME] = amount(&row, figures->weft);
    line.cells[RATE] = rate(&row, figures->work / figures->weft);
    if (figures->rival > 0)
        add_rival(&line, &row, figures);
    line.cells[GOAL] = goal(&row);
    line.cells[RESULT] = verdict(&row.contest, figures);
    return line;
}

void report_progress(const struct job *job, const struct settings *settings, double seconds)
{
    struct line line = describe(job, MEASURED, settings);
    fprintf(stderr, "%s:%s: %s, %s, %s (took %.1f s)\n", line.cells[ROW], line.cells[SIZE],
            line.cells[TIME], line.cells[line.cells[RATIO] ? RATIO : GOAL], line.cells[RESULT],
            seconds);
}

static void print_line(struct line line)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        printf("| %*s ", columns[i].width, line.cells[i] ? line.cells[i] : "");
    puts("|");
}

static void print_notes(const struct jobs *jobs)
{
    for (int i = 0; i < jobs->count; i++) {
        const char *note = jobs->items[i].figures.rival_note;
        int first = 0;
        while (strcmp(jobs->items[first].figures.rival_note, note) != 0)
            first++;
        if (*note && first == i)
            puts(note);
    }
}

void report_table(const struct jobs *jobs, const struct settings *settings)
{
    print_notes(jobs);
    putchar('\n');
    struct line titles, rule;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        titles.cells[i] = columns[i].title;
        rule.cells[i] = columns[i].width < 0 ? "---" : "---:";
    }
    print_line(titles);
    print_line(rule);
    for (int i = 0; i < jobs->count; i++)
        print_line(describe(&jobs->items[i], jobs->items[i].state, settings));
}
