python_headers = python.found() ? python.dependency(required: get_option('wheel')) : dependency('', required: false)
summary('Python package', python_headers.found(), bool_yn: true)
if python_headers.found()
  subdir('weft')
endif
