/* The preprocessor, the parser and the checker accept any bytes, or refuse them with a message. */
#include "module.h"

static void describe(weft_kernel *kernel)
{
    const weft_param *param;
    for (int i = 0; (param = weft_kernel_param(kernel, i)); i++)
        require(*param->name && *param->type && param->rank <= WEFT_MAX_RANK,
                "a parameter is described");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    each_kernel(data, size, describe);
    return 0;
}
