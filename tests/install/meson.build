test(
  'install',
  python_test,
  args: files('test_install.py'),
  env: test_variables + {'WEFT_BUILD': meson.project_build_root()},
  depends: weft_command,
  suite: ['install', 'downstream'],
  priority: 2,
  timeout: test_timeout,
)
