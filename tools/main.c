/* The weft command, which uses only the library's public header. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"

static const char help[] =
    "usage: weft devices\n"
    "       weft check FILE...\n"
    "       weft run FILE KERNEL NAME=VALUE... [--ndrange 4x4] [--out DIR] [--time]\n"
    "       weft emit FILE KERNEL --target BACKEND NAME=VALUE... [--ndrange 4x4]\n"
    "       weft explain FILE KERNEL NAME=VALUE... [--ndrange 4x4] [--target BACKEND]\n"
    "       weft header FILE [NAME=KERNEL<GENERICS>...] [-o FILE [--depfile FILE]] [--cpu-code "
    "FILE]\n"
    "       weft test FILE|FOLDER... [--target BACKEND [--out DIR]]\n"
    "\n"
    "  devices  List the devices, with their features and limits, or why a backend cannot start\n"
    "  check    Parse and check; needs no device\n"
    "  run      Launch once, and print each writable array\n"
    "  emit     Print the source that a backend would compile; needs no driver\n"
    "  explain  Say, by line, how the launch is made fast, and what prevents more\n"
    "  header   Print a C header with the source, and a typed launcher for each kernel\n"
    "  test     Run the cases written in //@ comments\n"
    "\n"
    "NAME is a parameter, an extent (n=100) or a generic (T=f64). VALUE is a number, a list\n"
    "([[1,2],[3,4]]), a struct ({1,2.5}), a .npy file, or zeros:f32:8, arange:i32:2x3 or\n"
    "random:f32:1024x1024. A writable array that is left out is made of zeros.\n"
    "\n"
    "  -D NAME[=TEXT]    Define a macro\n"
    "  -I DIR            Add an include folder\n"
    "  --ndrange 4x4     Give the range\n"
    "  --out DIR         Save arrays as DIR/NAME.npy; for test, keep the emitted sources\n"
    "  --time            Repeat the launch, and print its median time\n"
    "  --target BACKEND  Compile for this backend, with no device; test then launches nothing\n"
    "  -o FILE           Write the header there\n"
    "  --depfile FILE    Also list the files that it was made from, for a build system\n"
    "  --cpu-code FILE   Also write the CPU's code as C, to run where there is no compiler\n"
    "  --help, --version\n"
    "\n"
    "WEFT_BACKEND chooses the device: cuda, vulkan, opencl, cpu, or check, which is for "
    "debugging;\n"
    "with a number, as in cuda:1; or a list, such as cuda,cpu.\n"
    "Exit status: 0; 1 for an error in the source, the data or the run; 2 for wrong usage.\n";

static const char *size_text(struct scope *scope, int64_t bytes)
{
    if (bytes >= 1 << 30)
        return format(scope, "%.1f GiB", (double)bytes / (1 << 30));
    return bytes >= 1 << 20 ? format(scope, "%d MiB", (int)(bytes >> 20))
                            : format(scope, "%d KiB", (int)(bytes >> 10));
}

static void list_device(struct scope *scope, const char *backend, int index)
{
    const char *spec = format(scope, "%s:%d", backend, index);
    weft_device *device = weft_open(spec);
    if (!device) {
        printf("%-9s unavailable: %s\n", spec, weft_error());
        return;
    }
    const weft_device_info *info = weft_device_describe(device);
    printf("%-9s %s: %d %s%s, %s\n", spec, info->name, info->compute_units,
           info->is_gpu ? "multiprocessor" : "thread", info->compute_units == 1 ? "" : "s",
           size_text(scope, info->memory_bytes));
    printf("          driver:   %s\n          features: %s\n", info->driver, info->features);
    printf("          limits:   %s in a buffer; %d items and %s of local memory in a group\n",
           size_text(scope, info->max_buffer_bytes), info->max_group_items,
           size_text(scope, info->local_memory_bytes));
    weft_close(device);
}

static enum exit_status command_devices(struct scope *scope, const struct options *options)
{
    if (options->operands.count > 1)
        fail_usage(scope, "'devices' takes no arguments");
    const char *backend;
    for (int i = 0; (backend = weft_backend_name(i)); i++) {
        int count;
        if (weft_device_count(backend, &count) != WEFT_OK) {
            printf("%-9s unavailable: %s\n", backend, weft_error());
            continue;
        }
        for (int index = 0; index < count; index++)
            list_device(scope, backend, index);
    }
    return STATUS_OK;
}

struct file_check {
    const struct options *options;
    const char *path;
};

static void check_file(struct scope *scope, void *context)
{
    const struct file_check *file = context;
    options_load(scope, file->options, NULL, file->path);
}

static enum exit_status command_check(struct scope *scope, const struct options *options)
{
    enum exit_status status = STATUS_OK;
    for (int i = 1; i < options->operands.count; i++) {
        struct file_check file = {options, options->operands.items[i]};
        if (!scope_try(scope, check_file, &file)) {
            report(scope);
            status = STATUS_ERROR;
        }
    }
    return status;
}

static const struct command {
    const char *name;
    enum exit_status (*run)(struct scope *scope, const struct options *options);
    bool needs_file;
    unsigned options;
} commands[] = {
    {"devices", command_devices, false, 0},
    {"check", command_check, true, ALLOW_PREPROCESSOR},
    {"run", command_run, true, ALLOW_PREPROCESSOR | ALLOW(NDRANGE) | ALLOW(OUT) | ALLOW(TIME)},
    {"emit", command_emit, true, ALLOW_PREPROCESSOR | ALLOW(NDRANGE) | ALLOW(TARGET)},
    {"explain", command_explain, true, ALLOW_PREPROCESSOR | ALLOW(NDRANGE) | ALLOW(TARGET)},
    {"header", command_header, true,
     ALLOW_PREPROCESSOR | ALLOW(OUTPUT) | ALLOW(DEPFILE) | ALLOW(CPU_CODE)},
    {"test", command_test, true, ALLOW_PREPROCESSOR | ALLOW(TARGET) | ALLOW(OUT)},
};

static enum exit_status dispatch(struct scope *scope, const struct options *options)
{
    if (options->operands.count == 0)
        fail_usage(scope, "give a command: devices, check, run, emit, explain, header or test");
    const char *name = options->operands.items[0];
    for (const struct command *command = commands; command < commands + LENGTH(commands);
         command++) {
        if (strcmp(command->name, name) != 0)
            continue;
        options_allow(scope, options, command->options, name);
        if (command->needs_file && options->operands.count < 2)
            fail_usage(scope, "'%s' needs a FILE", name);
        return command->run(scope, options);
    }
    fail_usage(scope,
               "unknown command '%s'; use devices, check, run, emit, explain, header or test",
               name);
}

static void run_command_line(struct scope *scope, void *arguments)
{
    struct words words = {0};
    for (char **word = (char **)arguments + 1; *word; word++)
        words_add(scope, &words, *word);
    struct options options = options_parse(scope, &words);
    if (option_value(&options, OPTION_HELP))
        fputs(help, stdout);
    else if (option_value(&options, OPTION_VERSION))
        printf("weft %s\n", weft_version());
    else
        scope->status = dispatch(scope, &options);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(scope, "cannot write to standard output: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return STATUS_USAGE;
    /* So that a file past the size limit is a failed write, which is reported and cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    struct scope scope = {0};
    if (!scope_try(&scope, run_command_line, argv))
        report(&scope);
    if (scope.status == STATUS_USAGE)
        fputs("Try 'weft --help'.\n", stderr);
    scope_release(&scope);
    return (int)scope.status;
}
