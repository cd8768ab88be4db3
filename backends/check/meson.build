weft_sources += files('backend.c', 'interpret.c', 'translate.c')
