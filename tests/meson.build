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
test_timeout = 900
python_test = find_program('python-test.sh')
kernel_suite = find_program('kernel-suite.sh')
on_device = find_program('on-device.sh')

# Besides its own suite, a test is in `downstream` if it spends its time in other compilers and in
# generated code, and reaches nothing of the library that a quicker test does not.

subdir('math')
subdir('unit')
subdir('api')
subdir('cuda_driver')
subdir('opencl_driver')
subdir('vulkan_driver')
subdir('cli')
subdir('install')
subdir('interpreter')
subdir('nvrtc')
subdir('random')
subdir('tutorial')

test('example', matmul_example, env: test_env, suite: 'downstream', timeout: test_timeout)

# Name, the part of the kernel tests, whether it is downstream, and the configuration's variables.
# The cost model keeps many small kernels scalar, so most configurations overrule it.
forced = {'WEFT_TEST_EVERY_REWRITE': '1'}
clang = forced + {'WEFT_CC': 'clang'}
kernel_configurations = [
  ['default', 'small', true, {}],
  ['scalar', 'small', true, {'WEFT_OPTIMIZE': '0'}],
  ['forced', 'small', false, forced],
  ['avx2', 'small', true, forced + {'WEFT_CPU_ISA': 'avx2'}],
  ['portable', 'small', true, forced + {'WEFT_CPU_ISA': 'portable'}],
  ['clang avx512', 'small', true, clang + {'WEFT_CPU_ISA': 'avx512'}],
  ['clang avx2', 'small', true, clang + {'WEFT_CPU_ISA': 'avx2'}],
  ['clang portable', 'small', true, clang + {'WEFT_CPU_ISA': 'portable'}],
  ['cuda', 'small', false, {'WEFT_BACKEND': 'cuda'}],
  ['opencl', 'small', true, {'WEFT_BACKEND': 'opencl'}],
  ['vulkan', 'small', false, {'WEFT_BACKEND': 'vulkan'}],
  ['check', 'small', false, {'WEFT_BACKEND': 'check'}],
  ['large', 'large', true, {}],
  ['large cuda', 'large', true, {'WEFT_BACKEND': 'cuda'}],
  ['large opencl', 'large', true, {'WEFT_BACKEND': 'opencl'}],
  ['large vulkan', 'large', true, {'WEFT_BACKEND': 'vulkan'}],
]
foreach configuration : kernel_configurations
  test(
    'kernels ' + configuration[0],
    on_device,
    suite: ['kernels'] + (configuration[2] ? ['downstream'] : []),
    args: [weft_command, kernel_suite.full_path(), weft_command, configuration[1]],
    env: test_variables + configuration[3],
    # The longest tests start first, so that they do not run alone at the end.
    priority: configuration[0] in ['opencl', 'vulkan'] ? 1 : 0,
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
