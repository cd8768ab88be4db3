# Each target replays the files in inputs/NAME. search.py builds the other executables.
npy_reader = declare_dependency(
  sources: npy_sources,
  include_directories: include_directories('../../tools'),
  dependencies: [weft_dep, cc.find_library('m')],
)
foreach name, takes_source : {'source': true, 'emit': true, 'npy': false, 'cache': false}
  sources = [name + '.c', 'target.c'] + (takes_source ? ['module.c'] : [])
  tested = name == 'npy' ? npy_reader : weft_internal_dep
  test(
    'fuzz ' + name,
    executable('replay-' + name, sources, 'replay.c', dependencies: tested),
    workdir: meson.current_source_dir() / 'inputs' / name,
    env: test_variables + {'WEFT_TEST_EVERY_REWRITE': '1'},
    suite: 'fuzz',
    timeout: test_timeout,
  )
  executable(
    'search-' + name,
    sources + (takes_source ? ['mutate.c'] : []),
    dependencies: tested,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach

test(
  'fuzz downstream',
  find_program('downstream.sh'),
  args: [meson.project_build_root(), meson.current_source_dir() / 'inputs' / 'emit'],
  env: test_variables + {'WEFT_TEST_EVERY_REWRITE': '1'},
  suite: ['fuzz', 'downstream'],
  timeout: test_timeout,
)
