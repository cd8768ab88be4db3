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
endif
