executable('axpy', 'axpy.c', dependencies: weft_dep)
groups_example = executable('groups', 'groups.c', dependencies: weft_dep)

matmul_example = executable(
  'matmul',
  'matmul.c',
  c_args: '-DKERNEL_PATH="@0@"'.format(meson.current_source_dir() / 'matmul.weft'),
  dependencies: weft_dep,
)

launchers = generator(
  weft_command,
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.d',
  arguments: ['header', '@INPUT@', '@EXTRA_ARGS@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
)
overlap_example = executable(
  'overlap',
  'overlap.c',
  launchers.process('overlap.weft'),
  dependencies: weft_dep,
)
fit_example = executable(
  'fit',
  'fit.c',
  launchers.process('fit.weft', extra_args: 'gradient=mean_error.grad(slopes, shifts, weights)'),
  dependencies: [weft_dep, cc.find_library('m')],
)
# This one has build files of its own too, as a user's project would.
executable(
  'typed-matmul',
  'project/main.c',
  launchers.process('project/matmul.weft', extra_args: 'matmul=matmul<float>'),
  dependencies: weft_dep,
)

if cuda_headers.found() and cc.has_header('cublas_v2.h', dependencies: cuda_headers)
  cublas_dep = cc.find_library('cublas', dirs: cuda_library_folders, required: false, disabler: true)
  cublas_example = executable('cublas', 'cublas.c', dependencies: [weft_dep, cuda_headers, cublas_dep])
endif

# The larger examples load their kernels from beside themselves, and link stb statically where they
# can, so that they can be copied to another machine.
foreach kernels : ['blobs/blobs.weft', 'fem/fem.weft', 'subdivide.weft', 'tiles.weft']
  configure_file(input: kernels, output: '@PLAINNAME@', copy: true)
endforeach
example_support = static_library('example-support', 'common/support.c', dependencies: weft_dep)
tiles_example = executable(
  'tiles',
  'tiles.c',
  link_with: example_support,
  dependencies: [weft_dep, cc.find_library('m')],
)

mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
if mpi_dep.found()
  configure_file(input: 'diffusion/diffusion.weft', output: '@PLAINNAME@', copy: true)
  diffusion_example = executable(
    'diffusion',
    'diffusion/block.c',
    'diffusion/check.c',
    'diffusion/grid.c',
    'diffusion/halo.c',
    'diffusion/heat.c',
    'diffusion/main.c',
    'diffusion/options.c',
    link_with: example_support,
    dependencies: [weft_dep, mpi_dep],
  )
else
  message('Leaving out the example diffusion, which needs MPI (libopenmpi-dev).')
endif

stb_dep = dependency('stb', static: true, required: false)
picture_examples = {}
if stb_dep.found()
  example_deps = [weft_dep, stb_dep, cc.find_library('m')]
  picture_support = static_library(
    'picture-support',
    'common/picture.c',
    link_with: example_support,
    dependencies: example_deps,
  )
  foreach name, sources : {
    'blobs': files('blobs/detector.c', 'blobs/discs.c', 'blobs/main.c'),
    'fem': files('fem/main.c', 'fem/mesh.c', 'fem/plot.c', 'fem/solver.c'),
    'subdivide': files('subdivide.c'),
  }
    picture_examples += {
      name: executable(name, sources, link_with: picture_support, dependencies: example_deps),
    }
  endforeach
else
  message('Leaving out the examples fem, blobs and subdivide, which need stb (libstb-dev).')
endif
