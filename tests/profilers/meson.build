nvtx_listener = has_nvtx ? [shared_module('listener', 'listener.c', dependencies: cuda_headers)] : []
foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan', 'check']
  test(
    'profilers ' + backend,
    on_device,
    args: [weft_command, python_test.full_path(), files('test_profilers.py')],
    env: test_variables + {
      'WEFT_BACKEND': backend,
      'WEFT_OVERLAP': overlap_example.full_path(),
      'WEFT_NVTX_LISTENER': has_nvtx ? nvtx_listener[0].full_path() : '',
    },
    depends: [overlap_example] + nvtx_listener,
    suite: ['profilers'] + (backend == 'opencl' ? ['downstream'] : []),
    timeout: test_timeout,
  )
endforeach
