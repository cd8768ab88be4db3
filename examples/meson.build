executable('axpy', 'axpy.c', dependencies: weft_dep)
groups_example = executable('groups', 'groups.c', dependencies: weft_dep)

matmul_example = executable(
  'matmul',
  'matmul.c',
  c_args: '-DKERNEL_PATH="@0@"'.format(meson.current_source_dir() / 'matmul.weft'),
  dependencies: weft_dep,
)
