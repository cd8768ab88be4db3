# Each NAME is a file NAME.c that tests one part of the compiler.
unit_tests = ['checker', 'passes', 'groups', 'tiles', 'cpu_driver', 'pool', 'preprocess']

foreach name : unit_tests
  sources = [name + '.c'] + (name in ['passes', 'groups', 'tiles'] ? ['trial.c'] : [])
  unit_test = executable(name, sources, dependencies: [weft_internal_dep, criterion_dep])
  test('unit ' + name, unit_test, env: test_env, suite: 'unit', timeout: test_timeout)
endforeach
