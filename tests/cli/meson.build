foreach name : ['command', 'debugger', 'einsum', 'explain', 'native', 'npy', 'source', 'values', 'weft_test']
  test(
    'cli ' + name,
    python_test,
    args: files('test_' + name + '.py'),
    env: test_variables + {'WEFT_COMMAND': weft_command.full_path()},
    depends: weft_command,
    suite: 'cli',
    timeout: test_timeout,
  )
endforeach
# The sanitizers need more address space than this allows.
test(
  'cli limits',
  python_test,
  args: files('test_limits.py'),
  env: test_variables + {'WEFT_COMMAND': weft_command.full_path()},
  depends: weft_command,
  suite: ['cli', 'downstream'],
  timeout: test_timeout,
)
foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan', 'check']
  test(
    'awkward input ' + backend,
    on_device,
    args: [weft_command, python_test.full_path(), files('test_awkward.py')],
    env: test_variables + {
      'WEFT_BACKEND': backend,
      'WEFT_COMMAND': weft_command.full_path(),
      'WEFT_NVRTC': nvrtc_compile.full_path(),
      'POCL_WORK_GROUP_SPECIALIZATION': '0',
    },
    depends: nvrtc_compile,
    suite: ['cli'] + (backend in ['cpu', 'check'] ? [] : ['downstream']),
    timeout: test_timeout,
  )
endforeach
