/* The only source of libweft-shaderc, which holds a copy of shaderc; see meson.build. The static
 * library hides its functions, so they are handed out in a table. */
#include "backends/vulkan/compiler.h"

#define ADDRESS(name) name,
const struct shaderc_functions weft_shaderc_functions = {SHADERC_FUNCTIONS(ADDRESS)};
