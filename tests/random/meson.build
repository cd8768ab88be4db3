random_runner = executable(
  'runner',
  ['runner.c', 'against_plain.c', 'data.c', 'groups.c', 'oracle.c', 'script.c'],
  dependencies: [weft_dep, cc.find_library('m'), cc.find_library('dl', required: false)],
  # Each program's C form is loaded into the runner, and calls back.
  export_dynamic: true,
)

# Backend, configuration, seeds, and whether it is downstream.
random_runs = [
  ['cpu', 'default', '0:12', true],
  ['cpu', 'forced', '40:54', false],
  ['cpu', 'forced+avx2', '70:80', true],
  ['cpu', 'forced+portable', '90:100', true],
  ['cpu', 'forced+clang', '105:115', true],
  ['cpu', 'scalar', '120:126', true],
  ['cuda', 'cuda', '0:40', false],
  ['opencl', 'opencl', '130:138', true],
  ['vulkan', 'vulkan', '155:173', true],
  ['check', 'check', '185:225', false],
  # Scheduled programs, with their options. Any 17 seeds in a row meet every family.
  ['cpu', 'forced', '0:17', false, []],
  ['cpu', 'forced+portable+clang', '17:26', true, []],
  ['cpu', 'default', '34:38', true, ['--large']],
  ['cuda', 'forced+cuda', '0:68', false, []],
  ['cuda', 'cuda', '68:85', true, ['--large']],
  ['opencl', 'forced+opencl', '43:51', true, []],
  ['vulkan', 'forced+vulkan', '51:68', false, []],
]
foreach run : random_runs
  is_scheduled = run.length() > 4
  test(
    (is_scheduled ? 'scheduled ' : 'random ') + run[1],
    on_device,
    suite: ['random'] + (run[3] ? ['downstream'] : []),
    args: [weft_command, find_program('python3').full_path(), '-B', files('fuzz.py'), random_runner]
    + ['--on', run[1], '--seeds', run[2], '--jobs', '1']
    + ['--keep', meson.current_build_dir() / 'failures']
    + (is_scheduled ? ['--kind', 'scheduled'] + run[4] : [])
    + (run[0] == 'vulkan' ? ['--no-subnormals'] : []),
    env: test_variables + {'WEFT_BACKEND': run[0]},
    timeout: test_timeout,
  )
endforeach
