random_runner = executable(
  'runner',
  ['runner.c', 'data.c', 'oracle.c'],
  dependencies: [weft_dep, cc.find_library('m'), cc.find_library('dl', required: false)],
  # Each program's C form is loaded into the runner, and calls back.
  export_dynamic: true,
)

# Configuration and seeds.
random_runs = [
  ['default', '0:40'],
  ['forced', '40:70'],
  ['forced+avx2', '70:90'],
  ['forced+portable', '90:105'],
  ['forced+clang', '105:120'],
  ['scalar', '120:135'],
  ['cuda', '0:60'],
]
foreach run : random_runs
  test(
    'random ' + run[0],
    find_program('python3'),
    suite: 'random',
    args: ['-B', files('fuzz.py'), random_runner, '--on', run[0], '--seeds', run[1], '--jobs', '1']
    + ['--keep', meson.current_build_dir() / 'failures'],
    env: test_env,
    timeout: test_timeout,
  )
endforeach
