#include "value.h"

#include <string.h>
#include <unistd.h>

#include "files.h"
#include "literal.h"
#include "number.h"

static const char *const generators[] = {
    [VALUE_ZEROS] = "zeros:",
    [VALUE_ARANGE] = "arange:",
    [VALUE_RANDOM] = "random:",
};

struct value value_split(struct scope *scope, const char *word)
{
    const char *equals = strchr(word, '=');
    if (!equals || equals == word || !equals[1])
        fail_usage(scope, "expected NAME=VALUE, with no space around the '=', but found '%.40s'",
                   word);
    return (struct value){.name = copy_text(scope, word, equals - word), .text = equals + 1};
}

static void open_generator(struct scope *scope, struct value *value, weft_module *module)
{
    const char *prefix = generators[value->kind], *type = value->text + strlen(prefix);
    const char *colon = strchr(type, ':');
    if (!colon || !shape_parse(colon + 1, &value->shape))
        fail(scope, "expected a type and a shape of up to %d axes, as in %sf32:4x4", WEFT_MAX_RANK,
             prefix);
    /* A module may give a scalar's name to something else. */
    const char *name = copy_text(scope, type, colon - type);
    const struct scalar *scalar = scalar_named(name);
    value->type = scalar ? scalar->type : weft_type_get(module, name, 0);
    if (!value->type)
        fail_in_library(scope);
}

static void open_file(struct scope *scope, struct value *value, const char *path)
{
    if (!has_suffix(path, ".npy") && !has_suffix(path, ".npz") && access(path, F_OK) != 0)
        fail(scope, "this is not a number, a [list], a .npy file, or a form such as zeros:f32:4x4");
    value->kind = VALUE_FILE;
    value->npy = npy_open(scope, path);
    value->type = value->npy->dtype.type;
    value->shape = value->npy->shape;
}

/* A step's errors are about one value, and are made to name it. */
struct step {
    struct value value;
    weft_module *module;
    const char *origin;
    struct array array;
};

static void take_step(struct scope *scope, void (*job)(struct scope *, void *), struct step *step)
{
    enum {
        SHOWN_LENGTH = 32
    };
    const struct value *value = &step->value;
    if (scope_try(scope, job, step))
        return;
    if (value->kind == VALUE_FILE)
        fail(scope, "%s: %s", value->name, scope->error);
    fail(scope, "%s=%.*s%s: %s", value->name, SHOWN_LENGTH, value->text,
         strlen(value->text) > SHOWN_LENGTH ? "..." : "", scope->error);
}

static void open_step(struct scope *scope, void *context)
{
    struct step *step = context;
    struct value *value = &step->value;
    for (size_t kind = 0; kind < LENGTH(generators); kind++) {
        if (strncmp(value->text, generators[kind], strlen(generators[kind])) == 0) {
            value->kind = (enum value_kind)kind;
            open_generator(scope, value, step->module);
            return;
        }
    }
    bool is_written_out = strchr("[{", *value->text) && !has_suffix(value->text, ".npy");
    if (is_written_out || number_parse(value->text, &(struct number){0})) {
        value->shape = literal_shape(scope, value->text);
        value->kind = value->shape.rank > 0 ? VALUE_LIST : VALUE_ELEMENT;
    } else {
        open_file(scope, value, path_beside(scope, step->origin, value->text));
    }
}

void value_open(struct scope *scope, struct value *value, weft_module *module, const char *origin)
{
    struct step step = {*value, module, origin};
    take_step(scope, open_step, &step);
    *value = step.value;
}

static void array_step(struct scope *scope, void *context)
{
    struct step *step = context;
    const struct value *value = &step->value;
    weft_type type = step->array.type;
    weft_shape shape = step->array.shape;
    if (value->kind == VALUE_FILE)
        step->array = npy_array(scope, value->npy, type);
    else if (value->kind == VALUE_ARANGE)
        step->array = array_arange(scope, type, shape);
    else if (value->kind == VALUE_RANDOM)
        step->array = array_random(scope, type, shape, value->name);
    else
        step->array = array_zeros(scope, type, shape);
    if (value->kind == VALUE_LIST || value->kind == VALUE_ELEMENT)
        literal_read(scope, value->text, step->array);
}

struct array value_array(struct scope *scope, const struct value *value, weft_type type,
                         weft_shape shape)
{
    struct step step = {*value, .array = {type, shape}};
    take_step(scope, array_step, &step);
    return step.array;
}
