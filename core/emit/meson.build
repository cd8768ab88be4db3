weft_sources += files(
  'c_family.c',
  'emit.c',
  'expression.c',
  'native.c',
  'ptx.c',
  'spell.c',
  'statement.c',
)
