weft_sources += files('backend.c', 'collective.c', 'interpret.c', 'schedule.c', 'translate.c')
