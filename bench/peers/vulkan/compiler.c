/* shaderc and the driver's compiler alone. */
#include "platform.h"

void peer_compile(const char *source, const char *scratch_folder)
{
    (void)scratch_folder;
    build_pipeline(source);
}
