project('matmul', 'c')

# Both come from an installed Weft, or else from subprojects/weft.wrap.
weft_dep = dependency('weft')
weft = find_program('weft')

kernels = custom_target(
  input: 'matmul.weft',
  output: ['matmul.weft.h', 'matmul.weft.c'],
  depfile: 'matmul.weft.d',
  command: [
    weft, 'header', '@INPUT@', 'matmul=matmul<float>',
    '-o', '@OUTPUT0@', '--cpu-code', '@OUTPUT1@', '--depfile', '@DEPFILE@',
  ],
)
executable(
  'matmul',
  'main.c',
  kernels,
  dependencies: [weft_dep, meson.get_compiler('c').find_library('m')],
)
