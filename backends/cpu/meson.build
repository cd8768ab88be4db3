weft_sources += files(
  'backend.c',
  'compiler.c',
  'deputy.c',
  'loader.c',
  'local_blocks.c',
  'memory.c',
  'processor.c',
  'scratch.c',
  'spelling_gnu.c',
  'spelling_x86.c',
  'target.c',
  'team.c',
  'workers.c',
)
weft_dependencies += [
  dependency('openmp'),
  cc.find_library('dl', required: false),
  # OpenMP's workers outlive every call, so dlclose() must leave their code in place.
  declare_dependency(link_args: '-Wl,-z,nodelete'),
]
