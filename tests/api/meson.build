# The binary needs only the library and Criterion, and tests the device that WEFT_BACKEND names.
api_tests = executable(
  'api',
  'buffer.c',
  'cache.c',
  'census.c',
  'children.c',
  'crowd.c',
  'cxx.cpp',
  'device.c',
  'einsum.c',
  'endurance.c',
  'exhaustion.c',
  'groups.c',
  'large.c',
  'launch.c',
  'log.c',
  'module.c',
  'process.c',
  'recording.c',
  'streams.c',
  'support.c',
  'threads.c',
  'tiles.c',
  'wrap.c',
  cpp_args: meson.get_compiler('cpp').get_supported_arguments('-Wno-missing-field-initializers'),
  dependencies: [
    weft_dep,
    criterion_dep,
    dependency('threads'),
    cc.find_library('m'),
    cc.find_library('dl', required: false),
  ],
)
executable(
  'crowd',
  'crowd.c',
  'crowd_main.c',
  'support.c',
  dependencies: [weft_dep, criterion_dep, dependency('threads')],
  build_by_default: false,
  link_args: '-no-pie', # one address fewer that ThreadSanitizer may not accept
)
foreach name, variables : {
  'cpu': {},
  'cuda': {'WEFT_BACKEND': 'cuda'},
  # PoCL would build each kernel again for its launch, which only the kernel tests need.
  'opencl': {'WEFT_BACKEND': 'opencl', 'POCL_WORK_GROUP_SPECIALIZATION': '0'},
  'vulkan': {'WEFT_BACKEND': 'vulkan'},
  # With the copies that a discrete GPU needs.
  'vulkan staged': {'WEFT_BACKEND': 'vulkan', 'WEFT_TEST_STAGING': '1'},
  'check': {'WEFT_BACKEND': 'check'},
}
  test(
    'api ' + name,
    on_device,
    args: [weft_command, api_tests, '--filter', '!(endurance|exhaustion)/*'],
    env: test_variables + variables,
    suite: ['api'] + (name in ['cpu', 'cuda', 'check'] ? [] : ['downstream']),
    timeout: test_timeout,
  )
endforeach

foreach backend : ['cpu', 'cuda', 'opencl', 'vulkan', 'check']
  # Without the validation layers and the sanitizers, which keep memory of their own.
  test(
    'endurance ' + backend,
    on_device,
    args: [weft_command, 'env', '-u', 'VK_INSTANCE_LAYERS', api_tests, '--filter', 'endurance/*'],
    env: test_variables + {'WEFT_BACKEND': backend, 'POCL_WORK_GROUP_SPECIALIZATION': '0'},
    suite: ['api', 'downstream'],
    timeout: test_timeout,
  )
  # A GPU is filled with nothing else running. PoCL's device is made 1 GiB, so that it can be.
  test(
    'exhaustion ' + backend,
    on_device,
    args: [weft_command, api_tests, '--filter', 'exhaustion/*'],
    env: test_variables + {'WEFT_BACKEND': backend, 'POCL_MEMORY_LIMIT': '1'},
    suite: ['api'] + (backend in ['cpu', 'check'] ? [] : ['downstream']),
    is_parallel: backend in ['cpu', 'check'],
    timeout: test_timeout,
  )
endforeach

# The header must suit every compiler, whichever built the library.
foreach name, flags : {
  'gcc': ['-std=c11', '-xc'],
  'clang': ['-std=c11', '-xc'],
  'g++': ['-std=c++17', '-xc++'],
  'clang++': ['-std=c++17', '-xc++'],
}
  test(
    'header ' + name,
    find_program('misuse.sh'),
    args: [meson.project_source_root() / 'include', name, flags],
    suite: ['api', 'downstream'],
    timeout: test_timeout,
  )
endforeach
