#include "script.h"

#include "data.h"

#include <stdlib.h>
#include <string.h>

static void add_fields(weft_type type, size_t offset, struct argument *out)
{
    /* In the order of `enum type`. */
    const weft_type scalars[] = {
        WEFT_BOOL, WEFT_I8,  WEFT_I16, WEFT_I32,  WEFT_I64, WEFT_U8,  WEFT_U16,
        WEFT_U32,  WEFT_U64, WEFT_F16, WEFT_BF16, WEFT_F32, WEFT_F64,
    };
    for (int i = 0; i < COUNT(scalars); i++)
        if (type == scalars[i])
            out->fields[out->field_count++] = (struct field){(enum type)i, offset};
    for (int i = 0; weft_type_member(type, i); i++) {
        const weft_member *member = weft_type_member(type, i);
        size_t count = 1, size = weft_type_size(member->type);
        for (int axis = 0; axis < member->shape.rank; axis++)
            count *= (size_t)member->shape.extents[axis];
        for (size_t element = 0; element < count; element++)
            add_fields(member->type, offset + member->offset + element * size, out);
    }
}

void script_describe(weft_type type, struct argument *out)
{
    *out = (struct argument){.size = weft_type_size(type)};
    add_fields(type, 0, out);
}

/* Skips the one character before it. */
static long read_number(const char **at)
{
    char *end;
    long number = strtol(*at + 1, &end, 10);
    *at = end;
    return number;
}

static weft_buffer *read_block(const char *at, weft_device *device, weft_module *module, int number)
{
    size_t length = strcspn(++at, " ");
    char *name = strndup(at, length);
    weft_type type = weft_type_get(module, name, 0);
    free(name);
    if (!type)
        return NULL;
    at += length;
    long count = read_number(&at);
    struct data_range range;
    range.least = read_number(&at);
    range.greatest = read_number(&at);
    range.specials = (int)read_number(&at);

    struct argument element;
    script_describe(type, &element);
    struct data_source source = {(uint64_t)(count * WEFT_MAX_ARGS + number)};
    char *host = calloc((size_t)count, element.size);
    data_fill_within(&source, &element, range, host, (size_t)count);
    weft_buffer *block = weft_buffer_new(device, type, WEFT_SHAPE(count), host);
    free(host);
    return block;
}

static void replace(weft_buffer **view, weft_buffer *next)
{
    weft_buffer_free(*view);
    *view = next;
}

static weft_buffer *read_view(const char *at, weft_buffer *const *blocks)
{
    const weft_buffer *block = blocks[read_number(&at)];
    long offset = read_number(&at), count = 1;
    weft_shape stored = {0}, order = {0};
    struct axis axes[WEFT_MAX_RANK];
    for (; *at == ' '; stored.rank = ++order.rank) {
        long place = order.extents[order.rank] = read_number(&at);
        struct axis *axis = &axes[order.rank];
        stored.extents[place] = axis->room = read_number(&at);
        axis->start = read_number(&at);
        axis->extent = read_number(&at);
        axis->step = read_number(&at);
        count *= axis->room;
    }
    weft_buffer *view = weft_buffer_slice(block, 0, offset, offset + count, 1);
    replace(&view, weft_buffer_reshape(view, stored));
    replace(&view, weft_buffer_permute(view, order));
    for (int number = 0; number < order.rank; number++)
        replace(&view, script_slice(view, number, axes[number]));
    return view;
}

weft_buffer *script_slice(const weft_buffer *buffer, int number, struct axis axis)
{
    long stop = axis.start;
    if (axis.extent)
        stop += (axis.extent - 1) * axis.step + (axis.step > 0 ? 1 : -1);
    return weft_buffer_slice(buffer, number, axis.start, stop, axis.step);
}

static bool skip_word(const char **at, const char *word)
{
    bool is_there = !strncmp(*at, word, strlen(word));
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

const char *script_read(const char *text, weft_device *device, weft_module *module,
                        struct scripted_launch *out)
{
    *out = (struct scripted_launch){0};
    for (const char *at = strstr(text, "//! "); at; at = strstr(at + 1, "//! ")) {
        if (skip_word(&at, "//! block")) {
            out->blocks[out->block_count] = read_block(at, device, module, out->block_count);
            out->block_count++;
        } else if (skip_word(&at, "//! view")) {
            weft_buffer *view = out->views[out->argument_count] = read_view(at, out->blocks);
            out->args[out->argument_count++] = WEFT_ARG(view);
        } else if (skip_word(&at, "//! integer")) {
            out->args[out->argument_count++] = WEFT_ARG(read_number(&at));
        } else if (skip_word(&at, "//! launch")) {
            out->faults_on_one_line = skip_word(&at, " same-line");
            return at;
        }
    }
    return NULL;
}

void script_free(struct scripted_launch *launch)
{
    for (int i = 0; i < WEFT_MAX_ARGS; i++) {
        weft_buffer_free(launch->blocks[i]);
        weft_buffer_free(launch->views[i]);
    }
}
