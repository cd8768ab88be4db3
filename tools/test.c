/* `weft test`. Each case has a scope and a module of its own. It is first performed, which may fail
 * as its `error` directives say, and then judged against each of its directives. */
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "expect.h"
#include "files.h"

/* On each side of an array. This many keep the alignment that a buffer of its own would have. */
enum {
    GUARD_CELLS = 256
};

struct suite {
    const struct options *options;
    weft_device *device; /* NULL if the cases are only emitted */
    const char *path;    /* of the file in hand */
    int passed, failed, skipped;
};

struct guard {
    struct guard *next;
    const char *array, *side;
    const weft_buffer *cells;
    struct array pattern;
};

struct trial {
    struct suite *suite;
    const struct directive *start;
    const struct directive *current; /* where a failure is reported */
    struct options options;
    struct call *call;
    struct guard *guards;
};

static weft_buffer *slice(struct scope *scope, const weft_buffer *whole, int64_t start,
                          int64_t count)
{
    return own_buffer(scope, weft_buffer_slice(whole, 0, start, start + count, 1));
}

static void add_guard(struct scope *scope, struct trial *trial, const struct argument *argument,
                      const char *side, weft_buffer *cells)
{
    struct guard *guard = allocate(scope, 1, sizeof *guard);
    *guard = (struct guard){trial->guards, argument->param->name, side, cells,
                            array_random(scope, argument->type, WEFT_SHAPE(GUARD_CELLS), side)};
    check(scope, weft_write(cells, guard->pattern.data, array_bytes(guard->pattern)));
    trial->guards = guard;
}

static weft_buffer *make_guarded(struct scope *scope, void *context,
                                 const struct argument *argument, const void *data)
{
    struct trial *trial = context;
    int64_t count = shape_count(argument->shape);
    weft_shape padded = WEFT_SHAPE(0);
    if (__builtin_add_overflow(count, 2 * GUARD_CELLS, &padded.extents[0]))
        fail(scope, "an array of shape %s is too large", shape_text(scope, argument->shape));
    const weft_buffer *whole =
        own_buffer(scope, weft_buffer_new(trial->suite->device, argument->type, padded, NULL));
    add_guard(scope, trial, argument, "before", slice(scope, whole, 0, GUARD_CELLS));
    add_guard(scope, trial, argument, "after",
              slice(scope, whole, GUARD_CELLS + count, GUARD_CELLS));
    weft_buffer *buffer = own_buffer(
        scope, weft_buffer_reshape(slice(scope, whole, GUARD_CELLS, count), argument->shape));
    if (data)
        check(scope, weft_write(buffer, data, weft_buffer_bytes(buffer)));
    return buffer;
}

static void check_guards(struct scope *scope, const struct trial *trial)
{
    for (const struct guard *guard = trial->guards; guard; guard = guard->next)
        if (!arrays_are_equal(array_read(scope, guard->cells), guard->pattern))
            fail(scope, "the kernel wrote to the memory %s %s", guard->side, guard->array);
}

/* The case's own -D and -I, then the command line's. */
static void parse_start(struct scope *scope, struct trial *trial)
{
    struct words words = directive_words(scope, trial->start);
    struct options *options = &trial->options;
    *options = options_parse(scope, &words);
    if (trial->start->kind == DIRECTIVE_RUN) {
        options_allow(scope, options, ALLOW_PREPROCESSOR | ALLOW(NDRANGE), "run");
        trial->call = call_parse(scope, options, 0);
    } else {
        options_allow(scope, options, ALLOW_PREPROCESSOR, "check");
        if (options->operands.count > 0)
            fail(scope, "'check' takes only -D and -I, not '%s'", options->operands.items[0]);
    }
    struct words *folders = &options->values[OPTION_INCLUDE];
    for (int i = 0; i < folders->count; i++)
        folders->items[i] = path_beside(scope, trial->suite->path, folders->items[i]);
    for (enum option option = OPTION_DEFINE; option <= OPTION_INCLUDE; option++) {
        const struct words *common = &trial->suite->options->values[option];
        for (int i = 0; i < common->count; i++)
            words_add(scope, &options->values[option], common->items[i]);
    }
}

/* The count of cases so far keeps apart the files of one name from several folders. */
static void emit_case(struct scope *scope, const struct trial *trial)
{
    const struct suite *suite = trial->suite;
    const char *target = option_value(suite->options, OPTION_TARGET);
    const char *folder = option_value(suite->options, OPTION_OUT);
    const char *source = call_emit(scope, trial->call, target);
    if (!folder)
        return;
    /* Each launch of an @einsum function, and each kind of child, is a source of its own. */
    for (int launch = 0; *source; launch++) {
        const char *next = strstr(source, "\n// Launch ");
        size_t length = next ? (size_t)(next + 1 - source) : strlen(source);
        const char *path =
            format(scope, "%s/%04d-%s-%d%s.%s", folder, suite->passed + suite->failed,
                   basename(suite->path), trial->start->line,
                   launch ? format(scope, "-%d", launch + 1) : "", target);
        file_replace(scope, path, &(struct bytes){source, length}, 1);
        source += length;
    }
}

static void perform(struct scope *scope, void *context)
{
    struct trial *trial = context;
    const struct suite *suite = trial->suite;
    weft_module *module = options_load(scope, &trial->options, suite->device, suite->path);
    if (!trial->call)
        return;
    call_bind(scope, trial->call, module, suite->path);
    if (!suite->device) {
        emit_case(scope, trial);
        return;
    }
    call_place(scope, trial->call, make_guarded, trial);
    call_launch(scope, trial->call, suite->device);
}

static void judge(struct scope *scope, struct trial *trial, const char *error, const char *output)
{
    check_guards(scope, trial);
    for (const struct directive *each = trial->start; each; each = each->next) {
        trial->current = each;
        if (each->kind == DIRECTIVE_EXPECT && !error)
            expect_arrays(scope, trial->call, each);
        if (each->kind == DIRECTIVE_ERROR)
            expect_error(scope, each, trial->suite->path, error);
    }
    const struct directive *first_output = directive_find(trial->start, DIRECTIVE_OUTPUT);
    const struct directive *first_error = directive_find(trial->start, DIRECTIVE_ERROR);
    bool fails_only_here = first_error && first_error->device;
    if (first_output && trial->suite->device && !fails_only_here) {
        trial->current = first_output;
        expect_output(scope, first_output, output);
    }
}

static void try_case(struct scope *scope, void *context)
{
    struct trial *trial = context;
    parse_start(scope, trial);
    struct capture *capture = capture_begin(scope);
    const char *error = scope_try(scope, perform, trial) ? NULL : scope->error;
    const char *output = capture_end(scope, capture);
    if (error && !directive_find(trial->start, DIRECTIVE_ERROR))
        fail(scope, "the case failed:\n%s", error);
    bool was_only_emitted = trial->call && !trial->suite->device && !error;
    if (!was_only_emitted)
        judge(scope, trial, error, output);
}

/* A backend's name means that backend alone: many a device has "CPU" or "CUDA" in its name. */
static bool device_has_word(const struct suite *suite, const char *name)
{
    const weft_device_info *info = weft_device_describe(suite->device);
    if (!info)
        return strcasecmp(name, option_value(suite->options, OPTION_TARGET)) == 0;
    for (int i = 0; weft_backend_name(i); i++)
        if (strcasecmp(name, weft_backend_name(i)) == 0)
            return strcasecmp(name, info->backend) == 0;
    return strcasestr(info->name, name) || strcasestr(info->driver, name);
}

static bool is_running_on(const struct suite *suite, const char *words)
{
    char word[128];
    for (int length; sscanf(words, "%127s%n", word, &length) == 1; words += length)
        if (!device_has_word(suite, word))
            return false;
    return true;
}

/* A copy of the case, without the directives that are meant for other devices. */
static const struct directive *select_directives(struct scope *scope, const struct suite *suite,
                                                 const struct directive *each)
{
    struct directive *first = NULL, **end = &first;
    for (; each; each = each->next) {
        if (each->device && !is_running_on(suite, each->device))
            continue;
        *end = allocate(scope, 1, sizeof **end);
        **end = *each;
        end = &(*end)->next;
    }
    *end = NULL;
    return first;
}

static void run_case(struct suite *suite, const struct directive *start)
{
    struct scope scope = {0};
    struct trial trial = {suite, start, start};
    if (directive_find(start, DIRECTIVE_SKIP)) {
        suite->skipped++;
    } else if (scope_try(&scope, try_case, &trial)) {
        suite->passed++;
    } else {
        fprintf(stderr, "%s:%d: error: %s\n", suite->path, trial.current->line, scope.error);
        suite->failed++;
    }
    scope_release(&scope);
}

static void run_cases(struct scope *scope, void *context)
{
    struct suite *suite = context;
    for (const struct test_case *test = cases_read(scope, suite->path); test; test = test->next)
        run_case(suite, select_directives(scope, suite, test->start));
}

static void run_file(struct suite *suite, const char *path)
{
    struct scope scope = {0};
    int failed_before = suite->failed;
    suite->path = path;
    if (!scope_try(&scope, run_cases, suite)) {
        report(&scope);
        suite->failed++;
    }
    scope_release(&scope);
    printf("%-4s %s\n", suite->failed > failed_before ? "FAIL" : "ok", path);
    fflush(stdout);
}

static struct words find_tests(struct scope *scope, const struct words *operands)
{
    struct words paths = {0};
    for (int i = 1; i < operands->count; i++) {
        int count_before = paths.count;
        files_find(scope, operands->items[i], ".weft", &paths);
        if (paths.count == count_before)
            fail(scope, "there is no .weft file in %s", operands->items[i]);
    }
    return paths;
}

enum exit_status command_test(struct scope *scope, const struct options *options)
{
    const char *target = option_value(options, OPTION_TARGET);
    const char *folder = option_value(options, OPTION_OUT);
    if (folder && !target)
        fail_usage(scope, "'test' takes --out only with --target, to keep the emitted sources");
    struct words paths = find_tests(scope, &options->operands);
    if (folder)
        folder_make(scope, folder);
    struct suite suite = {options, target ? NULL : own_device(scope, weft_open(NULL))};
    for (int i = 0; i < paths.count; i++)
        run_file(&suite, paths.items[i]);
    printf("%d passed, %d failed", suite.passed, suite.failed);
    if (suite.skipped > 0)
        printf(", %d skipped", suite.skipped);
    printf("\n");
    return suite.failed > 0 ? STATUS_ERROR : STATUS_OK;
}
