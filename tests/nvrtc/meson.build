nvrtc_compile = executable('compile', 'compile.c', dependencies: weft_internal_dep)
