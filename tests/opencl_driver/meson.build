if has_opencl
  opencl_driver_test = executable(
    'test-opencl-driver',
    'test.c',
    dependencies: [weft_internal_dep, criterion_dep],
  )
  test(
    'opencl_driver',
    on_device,
    args: [weft_command, opencl_driver_test, '--jobs=1'],
    # One test fills the device, so PoCL's is made 1 GiB.
    env: test_variables + {'WEFT_BACKEND': 'opencl', 'POCL_MEMORY_LIMIT': '1'},
    suite: 'api',
    timeout: test_timeout,
  )
endif
