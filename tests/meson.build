criterion_dep = dependency('criterion', required: get_option('tests'))
if not criterion_dep.found() or not add_languages('cpp', native: false, required: get_option('tests'))
  subdir_done()
endif

test_variables = {
  'WEFT_BACKEND': 'cpu',
  'WEFT_CACHE_DIR': meson.current_build_dir() / 'cache',
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
  'MESA_SHADER_CACHE_DIR': meson.current_build_dir() / 'mesa-cache',
  # Tests run side by side, so idle threads must not spin.
  'OMP_WAIT_POLICY': 'passive',
}
test_env = environment(test_variables)
test_timeout = 1800
python_test = find_program('python-test.sh')
kernel_suite = find_program('kernel-suite.sh')
on_device = find_program('on-device.sh')

# Besides its own suite, a test is in `downstream` if it spends its time in other compilers and in
# generated code, and reaches nothing of the library that a quicker test does not.

subdir('math')
subdir('unit')
subdir('api')
subdir('algorithms')
subdir('cuda_driver')
subdir('cuda_emulator')
subdir('opencl_driver')
subdir('vulkan_driver')
subdir('nvrtc')
subdir('cli')
subdir('einsum')
subdir('faults')
subdir('fuzz')
subdir('header')
subdir('install')
subdir('interpreter')
subdir('linalg')
subdir('profilers')
subdir('python')
subdir('random')
subdir('tutorial')
subdir('examples')
subdir('mpi')
subdir('abi')

test('example', matmul_example, env: test_env, suite: 'downstream', timeout: test_timeout)

# Name, the part of the kernel tests (see kernel-suite.sh), whether it is downstream, and the
# configuration's variables. The cost model keeps many small kernels scalar, so most configurations
# overrule it.
forced = {'WEFT_TEST_EVERY_REWRITE': '1'}
clang = forced + {'WEFT_CC': 'clang'}
# PoCL would build each kernel again for its launch. The large and random tests let it.
opencl = {'WEFT_BACKEND': 'opencl', 'POCL_WORK_GROUP_SPECIALIZATION': '0'}
kernel_configurations = [
  ['default', 'small', true, {}],
  ['scalar', 'programs', true, {'WEFT_OPTIMIZE': '0'}],
  ['forced', 'small', true, forced],
  ['forced programs', 'programs', false, forced],
  ['avx2', 'vectors', true, forced + {'WEFT_CPU_ISA': 'avx2'}],
  ['portable', 'vectors', true, forced + {'WEFT_CPU_ISA': 'portable'}],
  ['clang avx512', 'vectors', true, clang + {'WEFT_CPU_ISA': 'avx512'}],
  ['clang avx2', 'vectors', true, clang + {'WEFT_CPU_ISA': 'avx2'}],
  ['clang portable', 'programs', true, clang + {'WEFT_CPU_ISA': 'portable'}],
  ['cuda', 'small', false, {'WEFT_BACKEND': 'cuda'}],
  ['forced cuda', 'small', true, forced + {'WEFT_BACKEND': 'cuda'}],
  ['opencl', 'driver', true, opencl],
  ['vulkan', 'small', true, {'WEFT_BACKEND': 'vulkan'}],
  ['forced vulkan', 'programs', false, forced + {'WEFT_BACKEND': 'vulkan'}],
  ['check', 'small', false, {'WEFT_BACKEND': 'check'}],
  ['large', 'large', true, {}],
  ['large cuda', 'large', true, {'WEFT_BACKEND': 'cuda'}],
  ['large opencl', 'large', true, {'WEFT_BACKEND': 'opencl'}],
  ['large vulkan', 'large', true, {'WEFT_BACKEND': 'vulkan'}],
]
# The longest start first, so that they do not run alone at the end. Those that can find their
# kernels in the cache, once `forced` has ended, start last.
priorities = {'opencl': 2, 'forced': 2, 'vulkan': 1, 'default': -1, 'avx2': -1, 'forced programs': -1}
foreach configuration : kernel_configurations
  test(
    'kernels ' + configuration[0],
    on_device,
    suite: ['kernels'] + (configuration[2] ? ['downstream'] : []),
    args: [weft_command, kernel_suite.full_path(), weft_command, configuration[1]],
    env: test_variables + configuration[3],
    priority: priorities.get(configuration[0], 0),
    timeout: test_timeout,
  )
endforeach
# These take every case through the passes and the printer in a few seconds, for the sanitizers.
foreach backend : ['cpu', 'opencl', 'vulkan']
  test(
    'kernels emitted for ' + backend,
    kernel_suite,
    suite: 'kernels',
    args: [weft_command, 'emit', backend],
    env: test_variables + forced,
    timeout: test_timeout,
  )
endforeach
foreach name, more : {'nvrtc': [nvrtc_compile], 'spirv': []}
  test(
    'kernels ' + name,
    kernel_suite,
    suite: ['kernels', 'downstream'],
    args: [weft_command, name, more],
    env: test_env,
    timeout: test_timeout,
  )
endforeach
test(
  'interpreter',
  weft_command,
  suite: 'kernels',
  args: ['test', meson.current_source_dir() / 'interpreter'],
  env: test_variables + {'WEFT_BACKEND': 'check'},
  timeout: test_timeout,
)
