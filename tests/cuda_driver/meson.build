if cuda_headers.found()
  fake_cuda = shared_library(
    'cuda',
    'fake.c',
    soversion: 1,
    include_directories: internal_includes,
    dependencies: cuda_headers,
  )
  cuda_driver_test = executable(
    'test-cuda-driver',
    'test.c',
    link_with: fake_cuda,
    dependencies: [weft_internal_dep, criterion_dep],
  )
  test('unit cuda_driver', cuda_driver_test, env: test_env, suite: 'unit', timeout: test_timeout)
endif
