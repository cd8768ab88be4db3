project(
  'weft',
  'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-Wno-missing-field-initializers',
    # Constants are folded on the host, one rounding for each operation.
    '-ffp-contract=off',
  ),
  language: 'c',
)

public_includes = include_directories('include')
internal_includes = [public_includes, include_directories('core', '.')]

# A wheel holds only the Python package, with the library inside its extension.
python = import('python').find_installation(required: get_option('wheel'))
library_folder = get_option('wheel') ? python.get_install_dir(pure: false, subdir: 'weft') : get_option('libdir')

# Each folder adds its sources and dependencies.
weft_sources = []
weft_dependencies = [
  cc.find_library('m'),
  dependency('threads'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
]
subdir('core/base')
subdir('core/lang')
subdir('core/notation')
subdir('core/ir')
subdir('core/passes')
subdir('core/emit')
subdir('core/runtime')
subdir('core/algorithms')
subdir('core/header')
subdir('shaders')
subdir('backends')

# The tests of the compiler's parts link this, to reach what the shared library hides.
weft_internal = static_library(
  'weft-internal',
  weft_sources,
  include_directories: internal_includes,
  dependencies: weft_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
weft_internal_dep = declare_dependency(
  link_with: weft_internal,
  include_directories: internal_includes,
  dependencies: weft_dependencies,
)

if get_option('wheel')
  subdir('python')
  subdir_done()
endif

weft_library = shared_library(
  'weft',
  link_whole: weft_internal,
  dependencies: weft_dependencies,
  version: meson.project_version(),
  install: true,
)
weft_dep = declare_dependency(link_with: weft_library, include_directories: public_includes)
meson.override_dependency('weft', weft_dep)

install_headers('include/weft/typed.h', 'include/weft/weft.h', subdir: 'weft')
import('pkgconfig').generate(
  name: 'weft',
  description: 'Write a kernel once, and run it on the CPU or a GPU',
  libraries: ['-L${libdir}', '-lweft'],
  install_dir: get_option('libdir') / 'pkgconfig',
)

subdir('tools')
if not meson.is_subproject()
  subdir('examples')
  subdir('python')
  subdir('tests')
  subdir('bench')
endif
