# The libraries are opened at run time, so building needs only their headers.
has_vulkan_headers = not get_option('vulkan').disabled() and cc.has_header_symbol(
  'vulkan/vulkan_core.h',
  'VK_VERSION_1_3',
  prefix: '#include <shaderc/shaderc.h>',
)
get_option('vulkan').require(
  has_vulkan_headers,
  error_message: 'the headers of Vulkan 1.3 and shaderc were not found; install libvulkan-dev and libshaderc-dev',
)
summary('Vulkan backend', has_vulkan_headers, bool_yn: true)

# Emitting GLSL needs no headers.
weft_sources += files('target.c')
if not has_vulkan_headers
  subdir_done()
endif
weft_sources += files(
  'backend.c',
  'batches.c',
  'block.c',
  'compiler.c',
  'device.c',
  'driver.c',
  'program.c',
  'stream.c',
  'survey.c',
  'transfer.c',
)
weft_dependencies += declare_dependency(compile_args: '-DWEFT_HAVE_VULKAN')

# Debian 12's libshaderc cannot be loaded by itself: it leaves glslang, which comes only as static
# libraries, for its user to link. There, a library beside Weft's holds that and loads the rest.
shaderc = dependency('shaderc', required: false)
glslang = dependency('spirv', required: false)
if shaderc.found() and glslang.found() and not cc.has_function(
  'shaderc_compiler_initialize',
  dependencies: shaderc,
)
  shared_module(
    'weft-shaderc',
    'completion.c',
    dependencies: [shaderc, glslang],
    link_args: ['-lstdc++', '-lm'],
    install: true,
  )
endif
