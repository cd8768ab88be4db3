#include "runtime/backends.h"

#include "runtime/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const struct backend check_backend, cpu_backend, cuda_backend, opencl_backend,
    vulkan_backend;
/* A build without a backend's headers can still emit for it. */
const struct target *cuda_target(void);
const struct target *opencl_default_target(void);
const struct target *vulkan_default_target(void);

/* In the order that "auto" tries them; it goes no further than the fallback. */
static const struct backend_row table[] = {
#ifdef WEFT_HAVE_CUDA
    {"cuda", .backend = &cuda_backend},
#else
    {"cuda", .backend = &(const struct backend){.default_target = cuda_target},
     .absence = "it was left out of this build of Weft, which found no cuda.h and nvrtc.h "
                "or was given -Dcuda=disabled; install the CUDA toolkit and build again"},
#endif
#ifdef WEFT_HAVE_VULKAN
    {"vulkan", .backend = &vulkan_backend, .has_software_drivers = true},
#else
    {"vulkan", .backend = &(const struct backend){.default_target = vulkan_default_target},
     .absence = "it was left out of this build of Weft, which lacked headers or was given "
                "-Dvulkan=disabled; install libvulkan-dev and libshaderc-dev and build again"},
#endif
#ifdef WEFT_HAVE_OPENCL
    {"opencl", .backend = &opencl_backend, .has_software_drivers = true},
#else
    {"opencl", .backend = &(const struct backend){.default_target = opencl_default_target},
     .absence = "it was left out of this build of Weft, which found no CL/cl.h or was given "
                "-Dopencl=disabled; install the package opencl-c-headers and build again"},
#endif
    {"cpu", "openmp", &cpu_backend, .is_fallback = true},
    {"check", .backend = &check_backend},
};

enum {
    SPEC_BYTES = 256,
    INDEX_DIGITS = 6
};

const char *weft_backend_name(int index)
{
    return index >= 0 && index < COUNT_OF(table) ? table[index].name : NULL;
}

weft_status backend_check_present(const struct backend_row *row)
{
    if (!row->absence)
        return WEFT_OK;
    return error_set(WEFT_ERROR_SYSTEM, "%s cannot start: %s", row->name, row->absence);
}

/* Lowers the case, whatever the locale, and drops spaces. */
static weft_status normalize(const char *spec, char out[SPEC_BYTES])
{
    if (strnlen(spec, SPEC_BYTES) == SPEC_BYTES)
        return error_set(WEFT_ERROR_ARGUMENT, "the backend \"%.20s...\" is over %d characters long",
                         spec, SPEC_BYTES - 1);
    for (; *spec; spec++)
        if (!strchr(" \t\r\n", *spec))
            *out++ = (char)(*spec >= 'A' && *spec <= 'Z' ? *spec - 'A' + 'a' : *spec);
    *out = '\0';
    return WEFT_OK;
}

static const struct backend_row *find_row(const char *name)
{
    char names[SPEC_BYTES] = "";
    for (const struct backend_row *row = table; row < table + COUNT_OF(table); row++) {
        if (!strcmp(name, row->name) || (row->alias && !strcmp(name, row->alias)))
            return row;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", row->name);
    }
    error_set(WEFT_ERROR_ARGUMENT, "there is no backend \"%s\"; the backends are %s", name, names);
    return NULL;
}

const struct backend_row *backend_find(const char *name)
{
    char plain[SPEC_BYTES];
    if (!name) {
        error_set(WEFT_ERROR_ARGUMENT, "the backend's name is NULL");
        return NULL;
    }
    const struct backend_row *row = normalize(name, plain) ? NULL : find_row(plain);
    return row && (row->backend || !backend_check_present(row)) ? row : NULL;
}

static weft_status add_choice(struct choices *choices, struct choice choice)
{
    if (choices->count == MAX_CHOICES)
        return error_set(WEFT_ERROR_ARGUMENT, "a list of backends may hold at most %d",
                         MAX_CHOICES);
    choices->items[choices->count++] = choice;
    return WEFT_OK;
}

static weft_status add_automatic(struct choices *choices)
{
    for (const struct backend_row *row = table;; row++) {
        weft_status status = add_choice(choices, (struct choice){row, 0, !row->is_fallback});
        if (status || row->is_fallback)
            return status;
    }
}

/* `item` is "cuda" or "cuda:1". */
static weft_status add_named(struct choices *choices, char *item)
{
    const char *name = strsep(&item, ":");
    const struct backend_row *row = find_row(name);
    if (!row)
        return error_status();
    const char *number = item ? item : "0";
    size_t digits = strspn(number, "0123456789");
    if (!digits || digits > INDEX_DIGITS || number[digits])
        return error_set(WEFT_ERROR_ARGUMENT,
                         "\"%s:%s\" names no device; write its number, as in %s:0", name, number,
                         name);
    return add_choice(choices,
                      (struct choice){row, (int)strtol(number, NULL, 10), .is_numbered = item});
}

weft_status choices_parse(const char *spec, struct choices *out)
{
    char plain[SPEC_BYTES];
    out->count = 0;
    weft_status status = normalize(spec, plain);
    for (char *rest = plain; rest && !status;) {
        char *item = strsep(&rest, ",");
        if (*item)
            status = strcmp(item, "auto") ? add_named(out, item) : add_automatic(out);
    }
    return status || out->count ? status : add_automatic(out);
}
