/* Runs the C compiler, without a shell, on files in a temporary folder. The host may ignore SIGCHLD
 * or reap children itself, and the exit status is then lost: so success is also judged by whether
 * a whole library was written. */
#include "backends/cpu/compiler.h"

#include "backends/cpu/scratch.h"
#include "runtime/dynamic.h"
#include "runtime/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONG_SOURCE_BYTES = 512 << 10,
    HUGE_SOURCE_BYTES = 1 << 20
};

/* Never -ffast-math: loading its result would turn on flush-to-zero in the user's thread. */
static const char *const common_flags[] = {
    "-std=gnu11",
    "-O2",
    "-g0",
    "-pipe",
    "-fPIC",
    "-shared",
    "-nostartfiles",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-stack-protector",
    /* Weft makes the vectors, and gcc 12 and 13 get some conversions wrong. */
    "-fno-tree-vectorize",
    "-Werror=implicit-function-declaration",
    "-Wno-psabi",
};

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* Links are kept, because a program such as ccache acts on the name that it is called by. */
static const char *absolute_path(struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    if (*path == '/' || !getcwd(folder, sizeof folder))
        return path;
    return arena_format(arena, "%s/%s", folder, path);
}

/* NULL if there is none. */
static const char *find_program(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? absolute_path(arena, name) : NULL;
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/usr/bin:/bin"; *next; next += *next == ':') {
        int length = (int)strcspn(next, ":");
        const char *path = arena_format(arena, "%.*s/%s", length, next, name);
        if (length && is_program(path))
            return absolute_path(arena, path);
        next += length;
    }
    return NULL;
}

/* Reads up to a space that is outside quotes. */
static const char *read_word(struct arena *arena, const char **cursor)
{
    struct text word = {arena};
    char quote = 0;
    for (; **cursor && (quote || !isspace((unsigned char)**cursor)); ++*cursor) {
        if (**cursor == quote)
            quote = 0;
        else if (!quote && (**cursor == '"' || **cursor == '\''))
            quote = **cursor;
        else
            text_add_bytes(&word, *cursor, 1);
    }
    return text_string(&word);
}

/* The setting is one program, whose path may have spaces, or else a program and its arguments. */
static word_list split_setting(struct arena *arena, const char *setting)
{
    word_list words = {0};
    if (find_program(arena, setting)) {
        VEC_PUSH(arena, &words, setting);
        return words;
    }
    while (*setting) {
        if (isspace((unsigned char)*setting))
            setting++;
        else
            VEC_PUSH(arena, &words, read_word(arena, &setting));
    }
    return words;
}

/* Any word may name a program, as both do in "ccache gcc". */
static const char *identify(struct arena *arena, word_list command, const char *processor)
{
    struct text identity = {arena};
    VEC_EACH (word, &command) {
        text_format(&identity, "%s\n", *word);
        const char *program = **word == '-' ? NULL : find_program(arena, *word);
        if (program)
            dynamic_identify(&identity, program);
    }
    text_add(&identity, processor);
    return text_string(&identity);
}

struct search {
    const struct processor *processor;
    struct compiler *compiler;
};

static void find_compiler(struct arena *arena, void *context)
{
    const struct search *search = context;
    const char *setting = getenv("WEFT_CC");
    bool is_set = setting && setting[strspn(setting, " \t\n\v\f\r")];
    setting = is_set ? arena_string(arena, setting, strlen(setting)) : "cc";
    word_list command = split_setting(arena, setting);
    const char *program = command.count ? find_program(arena, command.items[0]) : NULL;
    struct compiler *compiler = search->compiler;
    compiler->setting = setting;
    if (!program) {
        compiler->absence =
            arena_format(arena,
                         "cannot find the C compiler \"%s\"%s; install gcc or clang (on Debian or "
                         "Ubuntu: apt install build-essential), or set WEFT_CC to one",
                         setting, is_set ? ", which WEFT_CC names" : "");
        return;
    }
    command.items[0] = program;
    for (int i = 0; i < COUNT_OF(common_flags); i++)
        VEC_PUSH(arena, &command, common_flags[i]);
    for (const char *const *flag = search->processor->flags; *flag; flag++)
        VEC_PUSH(arena, &command, *flag);
    compiler->debugs = environment_flag("WEFT_DEBUG", false);
    if (compiler->debugs) {
        VEC_PUSH(arena, &command, "-O0");
        VEC_PUSH(arena, &command, "-g");
        /* The binary names its folder, so the cache must tell folders apart. */
        VEC_PUSH(arena, &command, arena_format(arena, "-I%s", absolute_path(arena, ".")));
    }
    compiler->command = command;
    compiler->identity = identify(arena, command, search->processor->identity);
}

weft_status compiler_find(const struct processor *processor, struct compiler *out)
{
    *out = (struct compiler){0};
    weft_status status = arena_try(&out->arena, find_compiler, &(struct search){processor, out});
    if (status)
        compiler_free(out);
    return status;
}

void compiler_free(struct compiler *compiler)
{
    arena_free(&compiler->arena);
}

/* The compiler waits for programs of its own, so it must not inherit the host's signal settings. */
static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static bool redirect(posix_spawn_file_actions_t *actions, const char *output)
{
    return !posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
           !posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, output,
                                             O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR) &&
           !posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* The compiler's own temporary files then go where Weft's could, and are removed with them. */
static const char **environment_for(struct arena *arena, const char *folder)
{
    word_list variables = {0};
    VEC_PUSH(arena, &variables, arena_format(arena, "TMPDIR=%s", folder));
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0)
            VEC_PUSH(arena, &variables, *variable);
    VEC_PUSH(arena, &variables, NULL);
    return variables.items;
}

/* Gives the status as waitpid() does, or 0 if the host took it. */
static int run_program(struct arena *arena, const char **words, const char *folder,
                       const char *output)
{
    char **variables = (char **)environment_for(arena, folder);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    reset_signals(&attributes);
    pid_t child = 0;
    int error = redirect(&actions, output) ? posix_spawn(&child, words[0], &actions, &attributes,
                                                         (char **)words, variables)
                                           : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error)
        arena_fail(arena, error == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_SYSTEM,
                   "cannot start the C compiler %s: %s", words[0], strerror(error));
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : 0;
}

/* The table of sections comes last in the file. */
static bool is_whole_library(const char *bytes, size_t size)
{
    ElfW(Ehdr) header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
           header.e_shoff + (size_t)header.e_shnum * header.e_shentsize <= size;
}

struct build {
    const struct compiler *compiler;
    const char *source;
    struct binary *out;
};

struct outcome {
    int status;
    const char *messages;
    const char *library; /* NULL on failure */
    size_t size;
};

static struct outcome run_compiler(struct arena *arena, const char *folder,
                                   const struct build *build, const char *const *extra_flags)
{
    const char *input =
        scratch_write(arena, folder, "kernel.c", build->source, strlen(build->source));
    const char *output = arena_format(arena, "%s/kernel.so", folder);
    const char *messages = arena_format(arena, "%s/messages", folder);
    const char *last_words[] = {input, "-o", output, "-lm", NULL};
    word_list words = {0};
    for (int i = 0; i < build->compiler->command.count; i++)
        VEC_PUSH(arena, &words, build->compiler->command.items[i]);
    for (; *extra_flags; extra_flags++)
        VEC_PUSH(arena, &words, *extra_flags);
    for (int i = 0; i < COUNT_OF(last_words); i++)
        VEC_PUSH(arena, &words, last_words[i]);

    struct outcome outcome = {.status = run_program(arena, words.items, folder, messages)};
    size_t length;
    outcome.messages = scratch_read(arena, messages, &length);
    const char *library = scratch_read(arena, output, &outcome.size);
    if (outcome.status == 0 && is_whole_library(library, outcome.size))
        outcome.library = library;
    return outcome;
}

static const char *describe_status(struct arena *arena, int status)
{
    if (WIFSIGNALED(status))
        return arena_format(arena, "was killed by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status))
        return arena_format(arena, "failed with status %d", WEXITSTATUS(status));
    return "made no library";
}

/* Leaves out the folder's random name, so that the same failure reads the same. */
static const char *tidy_messages(struct arena *arena, const char *messages, const char *folder)
{
    struct text tidy = {arena};
    const char *prefix = arena_format(arena, "%s/", folder);
    for (const char *at = strstr(messages, prefix); at; at = strstr(messages, prefix)) {
        text_add_bytes(&tidy, messages, (size_t)(at - messages));
        messages = at + strlen(prefix);
    }
    size_t length = strlen(messages);
    text_add_bytes(&tidy, messages, length - (length && messages[length - 1] == '\n'));
    return text_string(&tidy);
}

/* gcc takes time by the square of a long body's size: first since it keeps every constant in a
 * register around the items' loop, and later in -O2's own passes, which are worth about 15%. */
static const char *const *gcc_flags_for(const struct build *build)
{
    static const char *const flags[] = {"-O1", "-fno-move-loop-invariants", "-fno-tree-loop-im",
                                        NULL};
    size_t bytes = build->compiler->debugs ? 0 : strlen(build->source);
    return bytes > HUGE_SOURCE_BYTES ? flags : bytes > LONG_SOURCE_BYTES ? flags + 1 : flags + 3;
}

/* A name does not tell gcc from clang, but their complaints do. */
static struct outcome run_with_flags_to_suit(struct arena *arena, const char *folder,
                                             const struct build *build)
{
    static const char *const for_clang[] = {"-fbracket-depth=8192", NULL};
    struct outcome outcome = run_compiler(arena, folder, build, gcc_flags_for(build));
    bool is_clang = strstr(outcome.messages, "bracket nesting level") ||
                    strstr(outcome.messages, "unknown argument");
    return !outcome.library && is_clang ? run_compiler(arena, folder, build, for_clang) : outcome;
}

static void build_library(struct arena *arena, const char *folder, void *context)
{
    const struct build *build = context;
    struct outcome outcome = run_with_flags_to_suit(arena, folder, build);
    if (!outcome.library)
        arena_fail(arena, WEFT_ERROR_SYSTEM,
                   "the C compiler \"%s\" %s; check that it is a working gcc or clang with the C "
                   "library's development files, or set WEFT_CC to one%s%s",
                   build->compiler->setting, describe_status(arena, outcome.status),
                   *outcome.messages ? ". It said:\n" : "",
                   tidy_messages(arena, outcome.messages, folder));
    void *bytes = malloc(outcome.size);
    if (!bytes)
        arena_fail(arena, WEFT_ERROR_MEMORY, "out of host memory: %zu bytes needed", outcome.size);
    *build->out = (struct binary){memcpy(bytes, outcome.library, outcome.size), outcome.size};
}

weft_status compiler_build(const struct compiler *compiler, const char *source, struct binary *out)
{
    if (compiler->absence)
        return error_set(WEFT_ERROR_SYSTEM, "%s", compiler->absence);
    return scratch_try(build_library, &(struct build){compiler, source, out});
}
