# The loader is opened at run time, so building needs only its headers.
has_opencl = get_option('opencl').require(
  cc.has_header('CL/cl_ext.h'),
  error_message: 'CL/cl.h was not found; install the package opencl-c-headers',
).allowed()
summary('OpenCL backend', has_opencl, bool_yn: true)

# Emitting OpenCL source needs no headers.
weft_sources += files('target.c')
if has_opencl
  weft_sources += files(
    'backend.c',
    'build_log.c',
    'device.c',
    'driver.c',
    'memory.c',
    'program.c',
    'queue.c',
    'stream.c',
  )
  weft_dependencies += declare_dependency(compile_args: '-DWEFT_HAVE_OPENCL')
endif
