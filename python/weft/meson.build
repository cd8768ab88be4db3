# The build folder holds a whole package too, for the tests.
foreach name : [
  '__init__.py',
  '_array.py',
  '_core.pyi',
  '_device.py',
  '_einsum.py',
  '_errors.py',
  '_foreign.py',
  '_launch.py',
  '_module.py',
  '_streams.py',
  '_types.py',
  '_values.py',
  'py.typed',
]
  configure_file(input: name, output: name, copy: true)
  if get_option('wheel')
    python.install_sources(name, pure: false, subdir: 'weft')
  endif
endforeach

python_extension = shared_module(
  '_core',
  files('../core/buffers.c', '../core/convert.c', '../core/launch.c', '../core/module.c'),
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: '-DPy_LIMITED_API=0x030a0000',
  include_directories: internal_includes,
  dependencies: [
    get_option('wheel') ? weft_internal_dep : weft_dep,
    python_headers.partial_dependency(compile_args: true, includes: true).as_system(),
  ],
  gnu_symbol_visibility: 'hidden',
  install: get_option('wheel'),
  install_dir: library_folder,
)
