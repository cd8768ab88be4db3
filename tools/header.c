/* weft header */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "files.h"

/* As Make reads a path, which Ninja and CMake follow. */
static const char *escaped(struct scope *scope, const char *path)
{
    if (strpbrk(path, "\n\r\t\\"))
        fail(scope, "a depfile cannot hold a path with a backslash, tab or newline: %s", path);
    char *text = allocate(scope, 2 * strlen(path) + 1, 1), *end = text;
    for (; *path; *end++ = *path++)
        if (strchr(" #:$", *path))
            *end++ = *path == '$' ? '$' : '\\';
    return text;
}

static const char *dependencies(struct scope *scope, const char *target, const char *files)
{
    struct words words = {0};
    words_add(scope, &words, format(scope, "%s:", escaped(scope, target)));
    for (; *files; files += strlen(files) + 1)
        words_add(scope, &words, escaped(scope, files));
    return format(scope, "%s\n", words_join(scope, &words, " "));
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return !strcmp(path, other) ||
           (!stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

struct output {
    const char *path, *text;
};

static void check_outputs(struct scope *scope, const struct output *outputs, size_t count,
                          const char *files)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *file = files; outputs[i].path && *file; file += strlen(file) + 1)
            if (is_same_file(outputs[i].path, file))
                fail_usage(scope, "%s is one of the sources, and would be lost", outputs[i].path);
        for (size_t j = 0; outputs[i].path && j < i; j++)
            if (outputs[j].path && is_same_file(outputs[i].path, outputs[j].path))
                fail_usage(scope, "%s is named for two outputs", outputs[i].path);
    }
}

enum exit_status command_header(struct scope *scope, const struct options *options)
{
    const char *path = option_value(options, OPTION_OUTPUT);
    const char *depfile = option_value(options, OPTION_DEPFILE);
    const char *cpu_path = option_value(options, OPTION_CPU_CODE);
    if (depfile && !path)
        fail_usage(scope, "--depfile needs -o, which names what depends on the files");
    weft_options settings = options_for_source(options);
    weft_header header = {sizeof header, cpu_path != NULL};
    const char **operands = options->operands.items;
    check(scope, weft_emit_header(operands[1], &settings, operands + 2, &header));
    defer(scope, free, header.text);
    defer(scope, free, header.cpu_code);
    defer(scope, free, header.files);

    /* The header comes last, so that a build which sees it new has the rest. */
    struct output outputs[] = {{depfile, depfile ? dependencies(scope, path, header.files) : NULL},
                               {cpu_path, header.cpu_code},
                               {path, header.text}};
    check_outputs(scope, outputs, LENGTH(outputs), header.files);
    for (const struct output *output = outputs; output < outputs + LENGTH(outputs); output++)
        if (output->path)
            file_replace(scope, output->path, &(struct bytes){output->text, strlen(output->text)},
                         1);
    if (!path)
        fputs(header.text, stdout);
    return STATUS_OK;
}
