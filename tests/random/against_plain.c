#include "against_plain.h"

#include "data.h"
#include "script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 180
};

/* One of the two ways to run a program, and what its last launch did. */
struct side {
    weft_device *device;
    weft_module *module;
    struct scripted_launch launch;
    weft_status status;
    char message[2000];
    uint64_t printed;
};

/* A digest of the lines that ignores their order. */
static uint64_t digest_lines(FILE *file)
{
    uint64_t sum = 0, line = 1;
    for (int letter; (letter = fgetc(file)) != EOF;) {
        line = (line ^ line >> 29 ^ (uint64_t)letter) * 0xd6e8feb86659fd93U;
        if (letter == '\n') {
            sum += line;
            line = 1;
        }
    }
    return sum;
}

static void wait_and_catch_prints(struct side *side)
{
    FILE *prints = tmpfile();
    int output = dup(STDOUT_FILENO);
    if (!prints || output < 0 || fflush(stdout) || dup2(fileno(prints), STDOUT_FILENO) < 0)
        abort();
    side->status = weft_wait(side->device);
    if (fflush(stdout) || dup2(output, STDOUT_FILENO) < 0 || fseek(prints, 0, SEEK_SET))
        abort();
    side->printed = digest_lines(prints);
    close(output);
    fclose(prints);
}

/* After a fault the outputs are unspecified, but all around them must be as it was. */
static void clear_outputs(const struct scripted_launch *launch, const weft_kernel *kernel)
{
    for (int i = 0; i < launch->argument_count; i++) {
        if (!launch->views[i] || !weft_kernel_param(kernel, i)->is_writable)
            continue;
        size_t bytes = weft_buffer_bytes(launch->views[i]);
        void *zeros = calloc(bytes + 1, 1);
        if (weft_write(launch->views[i], zeros, bytes))
            puts(weft_error());
        free(zeros);
    }
}

static void run_side(struct side *side)
{
    weft_kernel *kernel = weft_kernel_get(side->module, "fuzz");
    side->status = weft_launch_args(kernel, NULL, side->launch.args, side->launch.argument_count);
    if (!side->status)
        wait_and_catch_prints(side);
    snprintf(side->message, sizeof side->message, "%s", side->status ? weft_error() : "no fault");
    if (side->status == WEFT_ERROR_KERNEL)
        clear_outputs(&side->launch, kernel);
}

static bool has_met_index(const struct side *side)
{
    return side->status == WEFT_ERROR_KERNEL && strstr(side->message, "out of range");
}

/* A message starts with the file's name, which both sides give as "program". */
static long fault_line(const struct side *side)
{
    return strtol(side->message + strlen("program:"), NULL, 10);
}

static const char *disagreement(const struct side *tested, const struct side *plain)
{
    if (plain->status && !has_met_index(plain))
        return "the plain kernel failed";
    if (tested->status && !has_met_index(tested))
        return "the scheduled kernel failed";
    if (plain->status != tested->status)
        return plain->status ? "a fault went unreported" : "a fault that the plain kernel lacks";
    if (!plain->status)
        return plain->printed == tested->printed ? NULL : "the prints differ";
    bool is_misplaced = plain->launch.faults_on_one_line && fault_line(plain) != fault_line(tested);
    return is_misplaced ? "the fault is on another line" : NULL;
}

static bool block_matches(const weft_buffer *tested, const weft_buffer *plain, int number)
{
    struct argument element;
    script_describe(weft_buffer_type(plain), &element);
    size_t bytes = weft_buffer_bytes(plain);
    char *found = malloc(bytes), *expected = malloc(bytes);
    bool matches = !weft_read(tested, found, bytes) && !weft_read(plain, expected, bytes);
    if (!matches)
        puts(weft_error());
    else if (memcmp(found, expected, bytes) != 0)
        matches = data_match(&element, number, found, expected, bytes / element.size);
    free(found);
    free(expected);
    return matches;
}

static int compare_launch(struct side *tested, struct side *plain)
{
    run_side(plain);
    if (plain->status && strstr(plain->message, "this driver ends all loops"))
        return EXIT_SKIPPED;
    run_side(tested);
    const char *complaint = disagreement(tested, plain);
    if (complaint) {
        printf("%s\nscheduled: %s\nplain: %s\n", complaint, tested->message, plain->message);
        return EXIT_FAILURE;
    }
    for (int i = 0; i < plain->launch.block_count; i++)
        if (!block_matches(tested->launch.blocks[i], plain->launch.blocks[i], i))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static int compare_launches(struct side *tested, struct side *plain, const char *text)
{
    bool has_faulted = false;
    int status = EXIT_SUCCESS, count = 0;
    while (!status && script_read(text, plain->device, plain->module, &plain->launch)) {
        text = script_read(text, tested->device, tested->module, &tested->launch);
        status = compare_launch(tested, plain);
        has_faulted |= plain->status != WEFT_OK;
        script_free(&tested->launch);
        script_free(&plain->launch);
        count++;
    }
    if (status == EXIT_SKIPPED) {
        puts("skipped: the plain kernel's loops are too long for the driver");
    } else if (status || !count) {
        printf("in launch %d of the file, counting from 1\n", count);
        return EXIT_FAILURE;
    } else {
        puts(has_faulted ? "passed: both met a fault" : "passed: the results match");
    }
    return EXIT_SUCCESS;
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t room = 0;
    if (!file || getdelim(&text, &room, '\0', file) < 0) {
        perror(path);
        exit(2);
    }
    fclose(file);
    return text;
}

static int compare_program(struct side *tested, struct side *plain, const char *path)
{
    char *text = read_text(path);
    tested->module = weft_compile(tested->device, "program", text, NULL);
    plain->module = weft_compile(plain->device, "program", text, NULL);
    int status = EXIT_FAILURE;
    if (tested->module && plain->module)
        status = compare_launches(tested, plain, text);
    else
        puts(weft_error());
    weft_module_free(tested->module);
    weft_module_free(plain->module);
    free(text);
    return status;
}

int run_against_plain(char **paths, int count)
{
    struct side tested = {weft_open(NULL)};
    /* A device reads the environment when it is opened. */
    setenv("WEFT_OPTIMIZE", "0", 1);
    unsetenv("WEFT_TEST_EVERY_REWRITE");
    struct side plain = {weft_open(NULL)};
    int status = EXIT_SUCCESS;
    for (int i = 0; i < count && !status; i++) {
        alarm(PATIENCE_SECONDS);
        status = compare_program(&tested, &plain, paths[i]);
        fflush(stdout);
    }
    weft_close(tested.device);
    weft_close(plain.device);
    return status;
}
