# The standard library, built into libweft. The compiler names a file by its path from here.
shader_files = files('runtime/copy.weft')
shader_files += files('weft/random.weft')
shader_files += files(
  'algorithms/all.weft',
  'algorithms/folds.weft',
  'algorithms/histogram.weft',
  'algorithms/keys.weft',
  'algorithms/matmul.weft',
  'algorithms/operator.weft',
  'algorithms/reduce.weft',
  'algorithms/scan.weft',
  'algorithms/search.weft',
  'algorithms/select.weft',
  'algorithms/sort.weft',
)
shader_files += files(
  'math/basic.weft',
  'math/common.weft',
  'math/convert.weft',
  'math/divide.weft',
  'math/erf.weft',
  'math/exp.weft',
  'math/exponent.weft',
  'math/fma.weft',
  'math/gamma.weft',
  'math/hyperbolic.weft',
  'math/integer.weft',
  'math/inverse_trig.weft',
  'math/log.weft',
  'math/pair.weft',
  'math/power.weft',
  'math/precise.weft',
  'math/remainder.weft',
  'math/slopes.weft',
  'math/trig.weft',
)
shader_files += files(
  'weft/linalg.weft',
  'weft/linalg/build.weft',
  'weft/linalg/changes.weft',
  'weft/linalg/cholesky.weft',
  'weft/linalg/common.weft',
  'weft/linalg/eigh.weft',
  'weft/linalg/inverse.weft',
  'weft/linalg/jacobi.weft',
  'weft/linalg/lu.weft',
  'weft/linalg/order.weft',
  'weft/linalg/products.weft',
  'weft/linalg/qr.weft',
  'weft/linalg/rearrange.weft',
  'weft/linalg/reduce.weft',
  'weft/linalg/svd.weft',
  'weft/linalg/swap.weft',
  'weft/linalg/where.weft',
)

weft_sources += custom_target(
  'shaders',
  input: shader_files,
  output: 'shaders.c',
  command: [
    find_program('python3'),
    files('embed.py'),
    '@OUTPUT@',
    meson.current_source_dir(),
    shader_files,
  ],
)
