npy_sources = files('array.c', 'files.c', 'npy_data.c', 'npy_header.c', 'number.c', 'scope.c')
weft_command = executable(
  'weft',
  npy_sources,
  files(
    'call.c',
    'directives.c',
    'expect.c',
    'header.c',
    'literal.c',
    'main.c',
    'options.c',
    'print.c',
    'run.c',
    'test.c',
    'value.c',
  ),
  dependencies: [weft_dep, cc.find_library('m')],
  install: true,
  # Finds the library under any prefix, and with no run of ldconfig.
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
meson.override_find_program('weft', weft_command)

cmake_folder = get_option('libdir') / 'cmake' / 'Weft'
cmake_values = {
  'VERSION': meson.project_version(),
  'HERE': get_option('prefix') / cmake_folder,
  'COMMAND': get_option('prefix') / get_option('bindir') / 'weft',
  'INCLUDES': get_option('prefix') / get_option('includedir'),
}
foreach name : ['WeftConfig.cmake', 'WeftConfigVersion.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    configuration: cmake_values,
    format: 'cmake@',
    install_dir: cmake_folder,
  )
endforeach
