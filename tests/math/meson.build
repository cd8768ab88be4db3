math_test = executable(
  'math-test',
  'conversions.c',
  'floats.c',
  'functions.c',
  'harness.c',
  'integers.c',
  dependencies: [weft_dep, cc.find_library('m')],
)

# Name, options and variables. Without fused multiply-add or 16-bit float instructions, as with
# `portable`, the library takes other paths.
short = ['-n', '1000']
math_runs = [
  ['cpu', [], {}],
  ['portable', [], {'WEFT_CPU_ISA': 'portable'}],
  ['cuda', [], {'WEFT_BACKEND': 'cuda'}],
  ['opencl', short, {'WEFT_BACKEND': 'opencl'}],
  ['vulkan', short, {'WEFT_BACKEND': 'vulkan'}],
  ['check', short, {'WEFT_BACKEND': 'check'}],
]
foreach run : math_runs
  test(
    'math ' + run[0],
    on_device,
    suite: ['math'] + (run[0] == 'check' ? [] : ['downstream']),
    args: [weft_command, math_test, run[1]],
    env: test_variables + run[2],
    timeout: test_timeout,
  )
endforeach

test(
  'math emulations',
  find_program('emulations.sh'),
  suite: ['math', 'downstream'],
  args: weft_command,
  env: test_env,
  timeout: test_timeout,
)
