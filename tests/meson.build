criterion_dep = dependency('criterion', required: get_option('tests'))
if not criterion_dep.found() or not add_languages('cpp', native: false, required: get_option('tests'))
  subdir_done()
endif

test_variables = {
  'WEFT_BACKEND': 'cpu',
  'WEFT_CACHE_DIR': meson.current_build_dir() / 'cache',
  # Tests run side by side, so idle threads must not spin.
  'OMP_WAIT_POLICY': 'passive',
}
test_env = environment(test_variables)
test_timeout = 900
python_test = find_program('python-test.sh')
kernel_suite = find_program('kernel-suite.sh')

subdir('math')
subdir('unit')
subdir('api')
subdir('cuda_driver')
subdir('cli')
subdir('install')
subdir('nvrtc')
subdir('random')

test('example', matmul_example, env: test_env, suite: 'examples', timeout: test_timeout)

# Name, suite, the part of the kernel tests, and the variables that make the configuration.
# The cost model keeps many small kernels scalar, so most configurations overrule it.
forced = {'WEFT_TEST_EVERY_REWRITE': '1'}
kernel_configurations = [
  ['default', 'kernels', 'small', {}],
  ['scalar', 'kernels', 'small', {'WEFT_OPTIMIZE': '0'}],
  ['forced', 'kernels', 'small', forced],
  ['avx2', 'kernels', 'small', forced + {'WEFT_CPU_ISA': 'avx2'}],
  ['portable', 'kernels', 'small', forced + {'WEFT_CPU_ISA': 'portable'}],
  ['cuda', 'kernels', 'small', {'WEFT_BACKEND': 'cuda'}],
  ['clang avx512', 'clang', 'small', forced + {'WEFT_CC': 'clang', 'WEFT_CPU_ISA': 'avx512'}],
  ['clang avx2', 'clang', 'small', forced + {'WEFT_CC': 'clang', 'WEFT_CPU_ISA': 'avx2'}],
  ['clang portable', 'clang', 'small', forced + {'WEFT_CC': 'clang', 'WEFT_CPU_ISA': 'portable'}],
  ['large', 'large', 'large', {}],
  ['large cuda', 'large', 'large', {'WEFT_BACKEND': 'cuda'}],
]
foreach configuration : kernel_configurations
  test(
    'kernels ' + configuration[0],
    kernel_suite,
    suite: configuration[1],
    args: [weft_command, configuration[2]],
    env: test_variables + configuration[3],
    timeout: test_timeout,
  )
endforeach
test(
  'kernels nvrtc',
  kernel_suite,
  suite: 'nvrtc',
  args: [weft_command, 'nvrtc', nvrtc_compile],
  env: test_env,
  timeout: test_timeout,
)
