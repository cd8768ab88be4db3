test(
  'tutorial',
  python_test,
  args: files('test_tutorial.py'),
  env: test_variables + {'WEFT_BUILD': meson.project_build_root()},
  depends: weft_command,
  suite: ['tutorial', 'downstream'],
  timeout: test_timeout,
)

foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan', 'check']
  test(
    'grouped examples ' + backend,
    on_device,
    args: [weft_command.full_path(), groups_example.full_path()],
    env: test_variables + {'WEFT_BACKEND': backend},
    depends: [weft_command, groups_example],
    workdir: meson.project_source_root(),
    suite: ['tutorial', 'downstream'],
    timeout: test_timeout,
  )
endforeach
