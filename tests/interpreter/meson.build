race_tests = executable(
  'races',
  'races.c',
  '../api/support.c',
  c_args: get_option('b_sanitize') == 'none' ? [] : ['-DIS_SANITIZED'],
  dependencies: [weft_dep, criterion_dep],
)
test(
  'interpreter api',
  race_tests,
  suite: 'api',
  env: test_variables + {'WEFT_BACKEND': 'check'},
  timeout: test_timeout,
)
