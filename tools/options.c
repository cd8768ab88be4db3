#include "options.h"

#include <string.h>

static const struct {
    const char *name;
    const char *example; /* of its value; NULL for a flag */
} table[OPTION_COUNT] = {
    [OPTION_DEFINE] = {"-D", "N=4"},
    [OPTION_INCLUDE] = {"-I", "DIR"},
    [OPTION_NDRANGE] = {"--ndrange", "4x4"},
    [OPTION_OUT] = {"--out", "DIR"},
    [OPTION_OUTPUT] = {"-o", "kernels.h"},
    [OPTION_DEPFILE] = {"--depfile", "kernels.d"},
    [OPTION_CPU_CODE] = {"--cpu-code", "kernels.c"},
    [OPTION_TARGET] = {"--target", "cuda"},
    [OPTION_TIME] = {"--time"},
    [OPTION_RTOL] = {"--rtol", "1e-6"},
    [OPTION_ATOL] = {"--atol", "1e-6"},
    [OPTION_HELP] = {"--help"},
    [OPTION_VERSION] = {"--version"},
};

/* `joined` is set to the value that the word itself holds, as -DN and --out=DIR do. */
static enum option find_option(struct scope *scope, const char *word, const char **joined)
{
    if (strcmp(word, "-h") == 0)
        return OPTION_HELP;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        size_t length = strlen(table[option].name);
        bool is_short = length == 2;
        if (strncmp(word, table[option].name, length) != 0)
            continue;
        if (!word[length])
            return option;
        if (table[option].example && (is_short || word[length] == '=')) {
            *joined = word + length + !is_short;
            return option;
        }
    }
    fail_usage(scope, "unknown option '%s'", word);
}

struct options options_parse(struct scope *scope, const struct words *words)
{
    struct options options = {0};
    bool has_ended = false;
    for (int i = 0; i < words->count; i++) {
        const char *word = words->items[i], *value = NULL;
        if (has_ended || word[0] != '-') {
            words_add(scope, &options.operands, word);
        } else if (strcmp(word, "--") == 0) {
            has_ended = true;
        } else {
            enum option option = find_option(scope, word, &value);
            const char *name = table[option].name, *example = table[option].example;
            if (!value)
                value = example ? words->items[++i] : "";
            if (example && (!value || !*value || strncmp(value, "--", 2) == 0))
                fail_usage(scope, "%s needs a value, as in %s %s", name, name, example);
            words_add(scope, &options.values[option], value);
        }
    }
    return options;
}

void options_allow(struct scope *scope, const struct options *options, unsigned allowed,
                   const char *command)
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (options->values[option].count > 0 && !(allowed >> option & 1))
            fail_usage(scope, "'%s' has no option %s", command, table[option].name);
}

const char *option_value(const struct options *options, enum option option)
{
    const struct words *values = &options->values[option];
    return values->count > 0 ? values->items[values->count - 1] : NULL;
}

weft_options options_for_source(const struct options *options)
{
    return (weft_options){
        .size = sizeof(weft_options),
        .defines = options->values[OPTION_DEFINE].items,
        .include_dirs = options->values[OPTION_INCLUDE].items,
    };
}

weft_module *options_load(struct scope *scope, const struct options *options, weft_device *device,
                          const char *path)
{
    weft_options settings = options_for_source(options);
    return own_module(scope, device ? weft_load(device, path, &settings)
                                    : weft_check_file(path, &settings));
}
