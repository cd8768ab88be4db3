criterion_dep = dependency('criterion', required: get_option('tests'))
if not criterion_dep.found() or not add_languages('cpp', native: false, required: get_option('tests'))
  subdir_done()
endif

test_variables = {'WEFT_BACKEND': 'cpu', 'WEFT_CACHE_DIR': meson.current_build_dir() / 'cache'}
test_env = environment(test_variables)
test_timeout = 900

subdir('unit')
subdir('cuda_driver')
