# The benchmark compiles the OpenMP and CUDA peers on the machine where it runs. A machine with an
# OpenCL or Vulkan driver seldom has the headers, so those peers are built here, beside it.
opencl_dep = dependency('OpenCL', required: false, disabler: true)
vulkan_dep = dependency('vulkan', required: false, disabler: true)
shaderc_dep = dependency('shaderc', required: false, disabler: true)
# Debian 12's shared shaderc cannot be loaded, but its static one works.
if not cc.has_function('shaderc_compiler_initialize', dependencies: shaderc_dep)
  shaderc_dep = declare_dependency(
    dependencies: [
      dependency('shaderc_combined', required: false, disabler: true),
      dependency('spirv', required: false, disabler: true),
    ],
    link_args: ['-lstdc++', '-lm', '-s', '-Wl,--exclude-libs,ALL'],
  )
endif
built_peers = [
  ['opencl', [opencl_dep], ['compiler', 'empty']],
  ['pocl', [opencl_dep], ['histogram', 'tiled_matmul', 'tiled_transpose', 'tree_sum']],
  ['vulkan', [vulkan_dep, shaderc_dep], ['compiler', 'empty']],
]
foreach entry : built_peers
  platform = entry[0]
  foreach peer : entry[2]
    shared_module(
      platform + '-' + peer,
      'peers' / platform / peer + '.c',
      name_prefix: '',
      dependencies: entry[1],
    )
  endforeach
endforeach

executable(
  'bench',
  'check.c',
  'jobs.c',
  'main.c',
  'measure.c',
  'peers.c',
  'probes.c',
  'problem.c',
  'references.c',
  'report.c',
  'rows.c',
  'side.c',
  'size.c',
  'support.c',
  'survey.c',
  'threads.c',
  'timing.c',
  'workloads.c',
  dependencies: [
    weft_dep,
    cc.find_library('m'),
    cc.find_library('dl', required: false),
    dependency('openmp'),
  ],
)
