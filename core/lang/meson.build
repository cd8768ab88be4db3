weft_sources += files('op.c', 'scalar.c')
weft_sources += files('type.c')
weft_sources += files('condition.c', 'include.c', 'lexer.c', 'literal.c', 'macro.c', 'preprocess.c', 'source.c')
