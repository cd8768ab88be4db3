# The binary needs only the library and Criterion, and tests the device that WEFT_BACKEND names.
api_tests = executable(
  'api',
  'buffer.c',
  'cache.c',
  'children.c',
  'cxx.cpp',
  'device.c',
  'einsum.c',
  'groups.c',
  'large.c',
  'launch.c',
  'log.c',
  'module.c',
  'process.c',
  'recording.c',
  'streams.c',
  'support.c',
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
    args: [weft_command, api_tests],
    env: test_variables + variables,
    suite: ['api'] + (name in ['cpu', 'cuda', 'check'] ? [] : ['downstream']),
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
