#include "module.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_KERNELS = 4,
    GENERICS_BYTES = 256
};

void require_clear_refusal(void)
{
    weft_status status = error_status();
    require(status != WEFT_OK && status != WEFT_ERROR_SYSTEM, "a refusal blames the input");
    require(*weft_error(), "a refusal has a message");
}

/* Such as "<float, 4>", or nothing. The input's size picks the types. */
static void write_generics(const weft_kernel *kernel, size_t size, char text[GENERICS_BYTES])
{
    static const char *const types[] = {"float", "float", "double", "int", "half", "u8", "long"};
    const weft_generic *generic;
    char *end = text;
    for (int i = 0; (generic = weft_kernel_generic(kernel, i)) && !generic->has_default; i++) {
        const char *type = types[(size + i) % (sizeof types / sizeof *types)];
        end = stpcpy(stpcpy(end, i ? ", " : "<"), generic->is_type ? type : "4");
    }
    stpcpy(end, end == text ? "" : ">");
}

static void visit_forms(weft_module *module, const char *name, size_t size,
                        void (*visit)(weft_kernel *))
{
    static const char *const forms[] = {"", ".grad", ".tangent"};
    char generics[GENERICS_BYTES], full_name[1024];
    write_generics(weft_kernel_get(module, name), size, generics);
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        snprintf(full_name, sizeof full_name, "%s%s%s", name, forms[i], generics);
        weft_kernel *kernel = weft_kernel_get(module, full_name);
        if (kernel)
            visit(kernel);
        else
            require_clear_refusal();
    }
}

void each_kernel(const uint8_t *data, size_t size, void (*visit)(weft_kernel *))
{
    const char *path = scratch_path("input.weft"), *name;
    write_file(path, data, size);
    weft_module *module = weft_check_file(path, NULL);
    if (!module)
        require_clear_refusal();
    for (int i = 0; module && i < MOST_KERNELS && (name = weft_module_kernel_name(module, i)); i++)
        visit_forms(module, name, size, visit);
    weft_module_free(module);
}
