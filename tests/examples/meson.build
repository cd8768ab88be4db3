# The size leaves a second, ragged tile along each axis of 128.
foreach backend : ['cpu', 'cuda', 'vulkan']
  test(
    'tiles ' + backend,
    on_device,
    args: [weft_command, tiles_example, '--size', '136'],
    env: test_variables + {'WEFT_BACKEND': backend},
    suite: ['examples', 'downstream'],
    timeout: test_timeout,
  )
endforeach

if picture_examples.keys().length() == 0
  subdir_done()
endif

# Each example checks its own result, and fails if it is wrong. OpenCL is left out, since PoCL takes
# half a minute to compile their kernels.
small_runs = {
  'blobs': ['--size=48', '--max-radius=6'],
  'fem': ['--elements=1000'],
  'subdivide': ['--size=300', '--limit=24'],
}
foreach name, arguments : small_runs
  foreach backend : ['cpu', 'cuda', 'vulkan', 'check']
    picture = meson.current_build_dir() / name + '-' + backend + '.png'
    test(
      name + ' ' + backend,
      on_device,
      args: [weft_command.full_path(), picture_examples[name].full_path(), arguments, '--out', picture],
      env: test_variables + {'WEFT_BACKEND': backend},
      depends: [weft_command, picture_examples[name]],
      suite: ['examples', 'downstream'],
      timeout: test_timeout,
    )
  endforeach
endforeach

test(
  'example commands',
  python_test,
  args: files('test_examples.py'),
  env: test_variables + {'WEFT_BUILD': meson.project_build_root()},
  depends: [picture_examples['blobs'], picture_examples['fem'], picture_examples['subdivide']],
  suite: ['examples', 'downstream'],
  timeout: test_timeout,
)

if is_variable('cublas_example')
  test(
    'cublas example',
    on_device,
    args: [weft_command, cublas_example],
    env: test_variables + {'WEFT_BACKEND': 'cuda'},
    suite: ['examples', 'downstream'],
    timeout: test_timeout,
  )
endif
