if python_headers.found()
  foreach name, variables : {
    'cpu': {'WEFT_TEST_EVERY_REWRITE': '1'},
    'cuda': {'WEFT_BACKEND': 'cuda'},
    'opencl': {'WEFT_BACKEND': 'opencl', 'POCL_WORK_GROUP_SPECIALIZATION': '0'},
    'vulkan': {'WEFT_BACKEND': 'vulkan'},
    'check': {'WEFT_BACKEND': 'check'},
  }
    test(
      'einsum ' + name,
      on_device,
      args: [weft_command, python_test.full_path(), meson.current_source_dir()],
      env: test_variables + variables + {
        'PYTHONPATH': meson.project_build_root() / 'python',
        'WEFT_BUILD': meson.project_build_root(),
      },
      depends: [python_extension, weft_command],
      suite: ['einsum', 'downstream'],
      timeout: test_timeout,
    )
  endforeach
endif

foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan']
  test(
    'fit ' + backend,
    on_device,
    args: [weft_command, fit_example],
    env: test_variables + {'WEFT_BACKEND': backend, 'POCL_WORK_GROUP_SPECIALIZATION': '0'},
    suite: ['einsum', 'downstream'],
    timeout: test_timeout,
  )
endforeach
