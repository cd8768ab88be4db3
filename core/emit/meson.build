weft_sources += files(
  'c_family.c',
  'emit.c',
  'expression.c',
  'spell.c',
  'statement.c',
)
