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
  'event.c',
  'matrices.c',
  'memory.c',
  'program.c',
  'spares.c',
  'stream.c',
  'survey.c',
  'transfer.c',
)
weft_dependencies += declare_dependency(compile_args: '-DWEFT_HAVE_VULKAN')

# Debian 12's libshaderc.so cannot be loaded: it lacks most of glslang. There, the static libraries
# are linked into a library of their own, which goes beside Weft's and is opened in its place.
shaderc = dependency('shaderc', required: false)
if shaderc.found() and not cc.has_function('shaderc_compiler_initialize', dependencies: shaderc)
  shared_module(
    'weft-shaderc',
    'shaderc_copy.c',
    include_directories: internal_includes,
    dependencies: [
      dependency('shaderc_combined', required: get_option('vulkan'), disabler: true),
      dependency('spirv', required: get_option('vulkan'), disabler: true),
    ],
    link_args: ['-lstdc++', '-lm', '-Wl,--exclude-libs,ALL'],
    install: true,
    install_dir: library_folder,
  )
endif
