# .ci/run compares the library itself. This shows what that comparison catches.
test(
  'abi comparison',
  python_test,
  args: files('test_compare.py'),
  env: test_env,
  suite: ['abi', 'downstream'],
  timeout: test_timeout,
)
