# The peers are not built here: the benchmark compiles them on the machine where it runs.
executable(
  'bench',
  'main.c',
  'measure.c',
  'peers.c',
  'probes.c',
  'problem.c',
  'rows.c',
  'support.c',
  dependencies: [weft_dep, cc.find_library('m'), cc.find_library('dl', required: false)],
)
