if python_headers.found()
  foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan', 'check']
    test(
      'python ' + backend,
      on_device,
      args: [weft_command, python_test.full_path(), meson.current_source_dir()],
      env: test_variables + {
        'WEFT_BACKEND': backend,
        'PYTHONPATH': meson.project_build_root() / 'python',
        'POCL_WORK_GROUP_SPECIALIZATION': '0',
      },
      depends: python_extension,
      # A Python that was built without the sanitizers cannot load their code.
      suite: ['python', 'downstream'],
      timeout: test_timeout,
    )
  endforeach
  if is_variable('emulator_libraries')
    test(
      'python streams on emulated cuda',
      python_test,
      args: files('test_streams.py'),
      env: emulator_variables + {'PYTHONPATH': meson.project_build_root() / 'python'},
      depends: emulator_libraries + python_extension,
      suite: ['python', 'emulator', 'downstream'],
      timeout: test_timeout,
    )
  endif
endif
