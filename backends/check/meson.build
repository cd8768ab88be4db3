weft_sources += files(
  'backend.c',
  'collective.c',
  'finding.c',
  'interpret.c',
  'moments.c',
  'order.c',
  'races.c',
  'schedule.c',
  'shadow.c',
  'translate.c',
)
