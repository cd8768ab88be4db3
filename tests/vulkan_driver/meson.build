if has_vulkan_headers
  test(
    'unit vulkan_driver',
    executable('test-vulkan-driver', 'test.c', dependencies: [weft_internal_dep, criterion_dep]),
    env: test_variables + {
      'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation',
      'VK_LAYER_SETTINGS_PATH': meson.current_source_dir() / 'vk_layer_settings.txt',
      # Where libweft-shaderc is, if it is needed.
      'LD_LIBRARY_PATH': meson.project_build_root() / 'backends/vulkan',
    },
    suite: 'unit',
    timeout: test_timeout,
  )

  soft_library = shared_library(
    'weft-soft-matrices',
    'soft_matrices.c',
    include_directories: internal_includes,
    dependencies: weft_dependencies,
    link_whole: weft_internal,
    link_args: '-Wl,--wrap=vulkan_target_make,--wrap=vulkan_build,--wrap=vulkan_load',
  )
  soft_command = executable(
    'weft-soft-matrices',
    objects: weft_command.extract_all_objects(recursive: false),
    dependencies: cc.find_library('m'),
    link_with: soft_library,
  )
  test(
    'cooperative matrices',
    on_device,
    args: [weft_command, soft_command, 'test', files('../kernels/tiles/tensor.weft')],
    env: test_variables + {
      'WEFT_BACKEND': 'vulkan',
      'LD_LIBRARY_PATH': meson.project_build_root() / 'backends/vulkan',
    },
    suite: ['kernels', 'downstream'],
    timeout: test_timeout,
  )
endif
