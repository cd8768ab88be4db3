weft_sources += files('op.c', 'scalar.c')
