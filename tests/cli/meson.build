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
