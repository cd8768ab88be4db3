# The interpreter compiles nothing, so it takes a size from each side of the library's thresholds.
foreach backend, options : {
  'check': '--shapes 1,3,9,13,2x4,5x3',
  'cpu': '--shapes 3,17 --types f32 --only inverse,solve,svd',
}
  test(
    'linalg ' + backend,
    python_test,
    args: files('test_against_lapack.py'),
    env: test_variables + {
      'WEFT_BACKEND': backend,
      'WEFT_COMMAND': weft_command.full_path(),
      'WEFT_TEST_OPTIONS': options,
      'OPENBLAS_NUM_THREADS': '1',
    },
    depends: weft_command,
    suite: ['linalg'] + (backend == 'cpu' ? ['downstream'] : []),
    timeout: test_timeout,
  )
endforeach

# These are settled before any pass that depends on the target.
test(
  'linalg cases',
  weft_command,
  suite: 'linalg',
  args: ['test', meson.current_source_dir() / 'cases'],
  env: test_env,
  timeout: test_timeout,
)
