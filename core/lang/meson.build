weft_sources += files('op.c', 'scalar.c')
weft_sources += files('type.c')
