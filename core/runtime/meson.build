weft_sources += files('dynamic.c')
