weft_sources += files('arena.c', 'diagnostic.c', 'error.c', 'map.c', 'stack.c', 'text.c')
