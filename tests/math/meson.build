math_test = executable(
  'math-test',
  'conversions.c',
  'floats.c',
  'functions.c',
  'harness.c',
  'integers.c',
  dependencies: [weft_dep, cc.find_library('m')],
)

test('math', math_test, env: test_env, timeout: test_timeout, suite: 'large')

# Without fused multiply-add or 16-bit float instructions, the library takes other paths.
test(
  'math-portable',
  math_test,
  env: environment(test_variables + {'WEFT_CPU_ISA': 'portable'}),
  timeout: test_timeout,
  suite: 'large',
)

test('math-emulations', find_program('emulations.sh'), args: weft_command, env: test_env, timeout: test_timeout)
