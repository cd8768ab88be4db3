/* The driver's compiler alone, with the backend's flags. */
#include "platform.h"

void peer_compile(const char *source, const char *scratch_folder)
{
    (void)scratch_folder;
    build_program(source, "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt");
}
