# The libraries are opened at run time, so building needs only their headers.
cuda_headers = dependency('', required: false)
if not get_option('cuda').disabled()
  cuda_roots = run_command('printenv', 'CUDA_HOME', 'CUDA_PATH', check: false).stdout().split('\n')
  nvcc = find_program('nvcc', required: false)
  if nvcc.found()
    cuda_roots += import('fs').parent(nvcc.full_path()) / '..'
  endif
  foreach root : cuda_roots + ['/usr/local/cuda', '/opt/cuda']
    # An empty root stands for the compiler's own folders.
    cuda_flags = root == '' ? [] : ['-isystem', root / 'include']
    if cc.has_header_symbol(
      'cuda.h',
      'cuMemAllocFromPoolAsync',
      prefix: '#include <nvrtc.h>',
      args: cuda_flags,
    )
      cuda_headers = declare_dependency(compile_args: cuda_flags + '-DWEFT_HAVE_CUDA')
      cuda_library_folders = root == '' ? [] : [root / 'lib64', root / 'lib']
      break
    endif
  endforeach
endif
get_option('cuda').require(
  cuda_headers.found(),
  error_message: 'cuda.h and nvrtc.h were not found; install the CUDA toolkit, or set CUDA_HOME',
)
summary('CUDA backend', cuda_headers.found(), bool_yn: true)

# Emitting CUDA source needs no headers.
weft_sources += files('target.c')
if cuda_headers.found()
  weft_sources += files(
    'backend.c',
    'compiler.c',
    'device.c',
    'driver.c',
    'memory.c',
    'program.c',
    'stream.c',
  )
  weft_dependencies += cuda_headers
endif

has_nvtx = cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers)
summary('NVTX ranges', has_nvtx, bool_yn: true)
if has_nvtx
  weft_dependencies += declare_dependency(compile_args: '-DWEFT_HAVE_NVTX')
endif
