test(
  'weft header',
  python_test,
  args: files('test_header.py'),
  env: test_variables + {'WEFT_BUILD': meson.project_build_root()},
  depends: weft_command,
  suite: ['header', 'downstream'],
  priority: 1,
  timeout: test_timeout,
)
# The same, short of other compilers, for the sanitizers.
test(
  'weft header alone',
  weft_command,
  args: [
    'header', files('module.weft'), 'matmul=matmul<float>', '-DSCALE=3',
    '-o', meson.current_build_dir() / 'module.h',
    '--cpu-code', meson.current_build_dir() / 'module.c',
  ],
  suite: 'header',
  timeout: test_timeout,
)
