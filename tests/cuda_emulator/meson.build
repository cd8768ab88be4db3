# Kernels are built with gcc's instrumentation, whichever compiler builds the project.
emulator_compiler = find_program('g++', required: false)
if not cuda_headers.found() or not emulator_compiler.found()
  subdir_done()
endif

# Sanitizers cannot follow its fibers, so its tests are `downstream`.
emulator_options = ['b_sanitize=none', 'optimization=2']
emulator_flags = ['-Wno-missing-field-initializers']
emulator_core = static_library(
  'cuda-emulator',
  'block.cpp',
  'copies.cpp',
  'fiber.cpp',
  'matrices.cpp',
  'memory.cpp',
  'ptx.cpp',
  'scalar.cpp',
  cpp_args: emulator_flags,
  dependencies: cuda_headers,
  gnu_symbol_visibility: 'hidden',
  override_options: emulator_options,
  pic: true,
)
emulator_libraries = [
  shared_library(
    'cuda',
    'driver.cpp',
    soversion: 1,
    cpp_args: emulator_flags,
    dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl', required: false)],
    link_with: emulator_core,
    override_options: emulator_options,
  ),
  shared_library(
    'nvrtc',
    'nvrtc.cpp',
    'rewrite.cpp',
    soversion: 13,
    cpp_args: emulator_flags + [
      '-DEMULATOR_COMPILER="@0@"'.format(emulator_compiler.full_path()),
      '-DEMULATOR_PRELUDE="@0@"'.format(meson.current_source_dir() / 'prelude.h'),
    ],
    dependencies: cuda_headers,
    # Weft's cache tells compilers apart by when they were linked.
    link_depends: 'prelude.h',
    link_with: emulator_core,
    override_options: emulator_options,
  ),
]
alias_target('cuda-emulator', emulator_libraries)

emulator_variables = test_variables + {
  'LD_LIBRARY_PATH': meson.current_build_dir(),
  'WEFT_BACKEND': 'cuda',
  'WEFT_EMULATED_UNPOOLED': '1',
}
test(
  'emulator checks',
  python_test,
  args: files('test_checks.py', 'test_products.py'),
  env: emulator_variables + {'WEFT_COMMAND': weft_command.full_path()},
  depends: emulator_libraries + weft_command,
  suite: ['emulator', 'downstream'],
  timeout: test_timeout,
)

# Files and folders of tests/kernels, and the compute capabilities to run each at.
emulated_kernels = {
  'tiles': [75, 80, 90],
  'control/native.weft': [90],
  'effects': [80],
  'groups/collectives.weft': [90],
  'groups/local_memory.weft': [90],
  'groups/tiled_matmul.weft': [75],
  'types/half.weft': [86],
}
foreach path, capabilities : emulated_kernels
  foreach capability : capabilities
    test(
      'emulated sm_@0@ @1@'.format(capability, path),
      weft_command,
      args: ['test', meson.project_source_root() / 'tests/kernels' / path],
      env: emulator_variables + {'WEFT_EMULATED_CAPABILITY': capability.to_string()},
      depends: emulator_libraries,
      suite: ['emulator', 'downstream'],
      timeout: test_timeout,
    )
  endforeach
endforeach
foreach capability : ['75', '80', '90']
  test(
    'emulated sm_@0@ loops'.format(capability),
    weft_command,
    args: ['test', files('loops.weft')],
    env: emulator_variables + {'WEFT_EMULATED_CAPABILITY': capability},
    depends: emulator_libraries,
    suite: ['emulator', 'downstream'],
    timeout: test_timeout,
  )
endforeach
test(
  'emulated matmul',
  algorithm_tests,
  args: ['--filter', 'others/matmul*'],
  env: emulator_variables,
  depends: emulator_libraries,
  suite: ['emulator', 'downstream'],
  timeout: test_timeout,
)
