/* Any bytes are a .npy file or are refused, and what is read comes back the same once saved. */
#include "npy.h"
#include "target.h"

#include <string.h>

static weft_type record_type(void)
{
    static weft_type type;
    if (type)
        return type;
    weft_module *module = weft_check(
        "record.weft",
        "struct In { u8 a; short b[2]; }; struct Out { bool f; In in[2]; double x; };", NULL);
    type = weft_type_get(module, "Out", 0);
    require(type, "the record's type is made");
    weft_module_free(module);
    return type;
}

static void load(struct scope *scope, void *array)
{
    const struct npy *npy = npy_open(scope, scratch_path("input.npy"));
    *(struct array *)array =
        npy_array(scope, npy, npy->dtype.type ? npy->dtype.type : record_type());
}

static void save_and_load(struct scope *scope, void *array)
{
    npy_save(scope, scratch_path("input.npy"), *(struct array *)array);
    load(scope, array);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scope scope = {0};
    struct array first;
    write_file(scratch_path("input.npy"), data, size);
    if (scope_try(&scope, load, &first)) {
        struct array second = first;
        require(scope_try(&scope, save_and_load, &second), "a saved array loads");
        require(first.type == second.type && shape_equal(first.shape, second.shape) &&
                    !memcmp(first.data, second.data, array_bytes(first)),
                "a saved array comes back the same");
    } else {
        require(*scope.error, "a refusal has a message");
    }
    scope_release(&scope);
    return 0;
}
