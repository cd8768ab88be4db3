weft_sources += files(
  'c_family.c',
  'emit.c',
  'expression.c',
  'matrix_blocks.c',
  'matrix_ptx.c',
  'native.c',
  'ptx.c',
  'spell.c',
  'statement.c',
)
