weft_sources += files('cpu_code.c', 'header.c', 'launchers.c', 'structs.c', 'writing.c')
