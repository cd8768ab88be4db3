random_runner = executable(
  'runner',
  ['runner.c', 'against_plain.c', 'data.c', 'groups.c', 'oracle.c', 'script.c'],
  dependencies: [weft_dep, cc.find_library('m'), cc.find_library('dl', required: false)],
  # Each program's C form is loaded into the runner, and calls back.
  export_dynamic: true,
)

# Backend, configuration, seeds, and whether it is downstream.
random_runs = [
  ['cpu', 'default', '0:24', true],
  ['cpu', 'forced', '40:54', false],
  ['cpu', 'forced+avx2', '70:86', true],
  ['cpu', 'forced+portable', '90:104', true],
  ['cpu', 'forced+clang', '105:115', true],
  ['cpu', 'scalar', '120:126', true],
  ['cuda', 'cuda', '0:40', false],
  ['opencl', 'opencl', '130:141', true],
  ['vulkan', 'vulkan', '155:173', true],
  ['check', 'check', '185:225', false],
]
foreach run : random_runs
  test(
    'random ' + run[1],
    on_device,
    suite: ['random'] + (run[3] ? ['downstream'] : []),
    args: [weft_command, find_program('python3').full_path(), '-B', files('fuzz.py'), random_runner]
    + ['--on', run[1], '--seeds', run[2], '--jobs', '1']
    + ['--keep', meson.current_build_dir() / 'failures']
    + (run[0] == 'vulkan' ? ['--no-subnormals'] : []),
    env: test_variables + {'WEFT_BACKEND': run[0]},
    timeout: test_timeout,
  )
endforeach
