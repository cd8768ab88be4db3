algorithm_tests = executable(
  'algorithms',
  '../api/support.c',
  'data.c',
  'others.c',
  'reduce.c',
  'scan.c',
  'sort.c',
  dependencies: [weft_dep, criterion_dep, cc.find_library('m')],
)

# With every rewrite forced, a CPU runs the kernels that are written for GPUs.
as_on_gpus = {'WEFT_TEST_EVERY_REWRITE': '1'}
foreach name, variables : {
  'cpu': {},
  'cuda': {'WEFT_BACKEND': 'cuda'},
  'opencl': {'WEFT_BACKEND': 'opencl', 'POCL_WORK_GROUP_SPECIALIZATION': '0'},
  'vulkan': {'WEFT_BACKEND': 'vulkan'},
  'check': {'WEFT_BACKEND': 'check'},
  'check as on GPUs': {'WEFT_BACKEND': 'check'} + as_on_gpus,
}
  test(
    'algorithms ' + name,
    on_device,
    args: [weft_command, algorithm_tests],
    env: test_variables + variables,
    suite: ['algorithms'] + (name in ['cpu', 'cuda'] ? [] : ['downstream']),
    timeout: test_timeout,
  )
endforeach
