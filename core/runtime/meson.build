weft_sources += files(
  'backends.c',
  'bind.c',
  'buffer.c',
  'build_id.c',
  'cache.c',
  'device.c',
  'dynamic.c',
  'eviction.c',
  'extents.c',
  'instance.c',
  'launch.c',
  'module.c',
  'process.c',
  'report.c',
  'resolve.c',
  'stream.c',
  'strided.c',
  'transfer.c',
  'types.c',
  'value.c',
  'variant.c',
  'view.c',
)
weft_dependencies += declare_dependency(
  compile_args: '-DWEFT_VERSION="@0@"'.format(meson.project_version()),
  # The cache tells builds apart by this.
  link_args: '-Wl,--build-id',
)
