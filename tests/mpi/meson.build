# The choice of a device by local rank, which needs no MPI.
test(
  'unit ranks',
  executable('test-ranks', 'ranks.c', dependencies: [weft_internal_dep, criterion_dep]),
  env: test_env,
  suite: ['mpi', 'unit'],
  timeout: test_timeout,
)

mpi_variables = test_variables + {'WEFT_BUILD': meson.project_build_root()}
test(
  'no link to mpi',
  python_test,
  args: files('test_independence.py'),
  env: mpi_variables,
  depends: weft_library,
  suite: ['mpi', 'downstream'],
  timeout: test_timeout,
)

# Without MPI this is skipped; or it fails, if WEFT_TEST_REQUIRE lists mpi.
mpi_targets = []
if mpi_dep.found()
  mpi_targets += [
    diffusion_example,
    shared_module(
      'call-log',
      'call_log.c',
      name_prefix: '',
      dependencies: [weft_dep, mpi_dep, cc.find_library('dl', required: false)],
    ),
  ]
endif
test(
  'mpirun',
  python_test,
  args: files('test_mpirun.py'),
  env: mpi_variables,
  depends: [weft_command, mpi_targets, get_variable('emulator_libraries', [])],
  suite: ['mpi', 'downstream'],
  timeout: test_timeout,
)
