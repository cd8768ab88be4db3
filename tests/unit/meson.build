# Each NAME is a file NAME.c that tests one part of the compiler.
unit_tests = ['checker', 'passes', 'cpu_driver', 'pool', 'preprocess']

foreach name : unit_tests
  unit_test = executable(name, name + '.c', dependencies: [weft_internal_dep, criterion_dep])
  test('unit ' + name, unit_test, env: test_env, suite: 'unit', timeout: test_timeout)
endforeach
