# The linker sends the library's calls of these to the tests, so that it needs no hooks. Meson asks
# for 64-bit offsets, which gives some their "64".
wrapped_functions = {
  'disk.c': ['pwrite64', 'openat64', 'mkdir', 'futimens', 'mkdtemp', 'fstat64', 'posix_spawn'],
  'doom.c': ['dlsym'],
  'rations.c': [
    'malloc', 'calloc', 'realloc', 'strdup', 'posix_memalign', 'free', 'mmap64', 'munmap',
    'newlocale', 'pthread_create', 'pthread_setspecific', 'memfd_create', 'scandirat64',
    'arena_alloc', 'arena_copy', 'arena_string', 'vec_make_room',
  ],
}
wrap_flags = []
foreach file, names : wrapped_functions
  wrap_flags += '-Wl,--wrap=' + ',--wrap='.join(names)
endforeach

fault_tests = executable(
  'faults',
  'allocations.c',
  'loss.c',
  'trials.c',
  '../api/census.c',
  '../api/support.c',
  wrapped_functions.keys(),
  link_args: wrap_flags,
  dependencies: [weft_internal_dep, criterion_dep],
)

# Where libweft-shaderc is, if it is needed.
shaderc_path = {'LD_LIBRARY_PATH': meson.project_build_root() / 'backends/vulkan'}
# Name, backend, tests, whether they are downstream, and more variables.
fault_runs = [
  ['check', 'check', '@(runtime|compiler)/*', false, {}],
  ['derivative', 'check', 'derivative/*', true, {}],
  ['cpu', 'cpu', '@(runtime|disk)/*', false, {}],
  ['opencl', 'opencl', '@(runtime|loss)/*', true, {'POCL_WORK_GROUP_SPECIALIZATION': '0'}],
  ['vulkan', 'vulkan', '@(runtime|loss)/*', true, shaderc_path],
  ['vulkan staged', 'vulkan', 'loss/*', false, shaderc_path + {'WEFT_TEST_STAGING': '1'}],
]
foreach run : fault_runs
  test(
    'faults ' + run[0],
    on_device,
    args: [weft_command, fault_tests, '--filter', run[2]],
    env: test_variables + {'WEFT_BACKEND': run[1]} + run[4],
    suite: ['faults'] + (run[3] ? ['downstream'] : []),
    timeout: test_timeout,
  )
endforeach
if is_variable('emulator_libraries')
  test(
    'faults emulated cuda',
    fault_tests,
    # Each compile takes a second.
    args: ['--filter', '@(runtime|loss)/!(*cold_cache)'],
    env: emulator_variables,
    depends: emulator_libraries,
    suite: ['faults', 'downstream'],
    timeout: test_timeout,
  )
endif
