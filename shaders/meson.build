# The standard library, built into libweft. The compiler names a file by its path from here.
shader_files = []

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
