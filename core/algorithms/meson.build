weft_sources += files(
  'call.c',
  'histogram.c',
  'matmul.c',
  'operator.c',
  'reduce.c',
  'scan.c',
  'search.c',
  'select.c',
  'sort.c',
)
