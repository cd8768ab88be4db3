/* The only source of libweft-shaderc, whose substance the linker adds; see meson.build. */
#include <shaderc/shaderc.h>

shaderc_compiler_t (*const weft_shaderc_anchor)(void) = shaderc_compiler_initialize;
