<abi-corpus version="2.1" soname="libweft.so.0">
  <elf-function-symbols>
    <elf-symbol name="weft_argsort" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_backend_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_at" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_bytes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_from_dlpack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_is_" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_new" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_permute" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_reshape" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_shape" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_slice" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_strides" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_to_dlpack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_type" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_buffer_wrap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_check" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_check_file" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_close" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_compile" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_copy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_device_count" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_device_describe" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_device_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_device_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_device_wrap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_dot" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_einsum" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_embedded_kernel_" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_embedded_type_" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_emit" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_emit_header" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_error" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_event_elapsed" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_event_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_event_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_event_new" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_event_wait" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_explain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_fill_arg" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_follow" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_histogram" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_kernel_generic" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_kernel_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_kernel_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_kernel_param" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_kernel_resolve" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_launch_args" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_load" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_lower_bound" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_matmul" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_module_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_module_kernel_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_open" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_operator_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_pinned_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_pinned_new" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_read" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_read_async" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_record_begin" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_record_end" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_recording_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_recording_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_reduce" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_reduce_axis" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_replay" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_scan" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_scan_exclusive" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_select" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_sort" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_sort_by_key" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_current" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_native" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_new" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_use" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_wait" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_stream_wrap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_type_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_type_member" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_type_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_type_size" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_upper_bound" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_version" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_wait" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_write" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="weft_write_async" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
  <abi-instr address-size="64" language="LANG_C11">
    <class-decl name="DLManagedTensorVersioned" is-struct="yes" visibility="default" is-declaration-only="yes" id="DLManagedTensorVersioned-tag" />
    <pointer-type-def type-id="DLManagedTensorVersioned-tag" size-in-bits="64" id="DLManagedTensorVersioned-tag-pointer" />
    <typedef-decl name="__int64_t" type-id="long-int" id="__int64_t" />
    <typedef-decl name="__uint64_t" type-id="unsigned-long-int" id="__uint64_t" />
    <type-decl name="bool" size-in-bits="8" id="bool" />
    <type-decl name="char" size-in-bits="8" id="char" />
    <qualified-type-def type-id="char" const="yes" id="char-const" />
    <pointer-type-def type-id="char-const" size-in-bits="64" id="char-const-pointer" />
    <array-type-def dimensions="1" type-id="char-const-pointer" size-in-bits="512" id="char-const-pointer-8-array">
      <subrange length="8" type-id="unsigned-long-int" />
    </array-type-def>
    <qualified-type-def type-id="char-const-pointer" const="yes" id="char-const-pointer-const" />
    <pointer-type-def type-id="char-const-pointer-const" size-in-bits="64" id="char-const-pointer-const-pointer" />
    <pointer-type-def type-id="char" size-in-bits="64" id="char-pointer" />
    <type-decl name="double" size-in-bits="64" id="double" />
    <pointer-type-def type-id="double" size-in-bits="64" id="double-pointer" />
    <type-decl name="int" size-in-bits="32" id="int" />
    <pointer-type-def type-id="int" size-in-bits="64" id="int-pointer" />
    <typedef-decl name="int64_t" type-id="__int64_t" id="int64_t" />
    <array-type-def dimensions="1" type-id="int64_t" size-in-bits="512" id="int64_t-8-array">
      <subrange length="8" type-id="unsigned-long-int" />
    </array-type-def>
    <qualified-type-def type-id="int64_t" const="yes" id="int64_t-const" />
    <pointer-type-def type-id="int64_t-const" size-in-bits="64" id="int64_t-const-pointer" />
    <pointer-type-def type-id="int64_t" size-in-bits="64" id="int64_t-pointer" />
    <type-decl name="long int" size-in-bits="64" id="long-int" />
    <typedef-decl name="size_t" type-id="unsigned-long-int" id="size_t" />
    <type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="type" />
    <typedef-decl name="uint64_t" type-id="__uint64_t" id="uint64_t" />
    <type-decl name="unsigned long int" size-in-bits="64" id="unsigned-long-int" />
    <type-decl name="void" id="void" />
    <function-type size-in-bits="64" id="void-function">
      <return type-id="void" />
    </function-type>
    <pointer-type-def type-id="void-function" size-in-bits="64" id="void-function-pointer" />
    <pointer-type-def type-id="void" size-in-bits="64" id="void-pointer" />
    <function-type size-in-bits="64" id="void-pointer-void-function">
      <parameter type-id="void-pointer" />
      <return type-id="void" />
    </function-type>
    <pointer-type-def type-id="void-pointer-void-function" size-in-bits="64" id="void-pointer-void-function-pointer" />
    <typedef-decl name="weft_arg" type-id="weft_arg-tag" id="weft_arg" />
    <qualified-type-def type-id="weft_arg" const="yes" id="weft_arg-const" />
    <pointer-type-def type-id="weft_arg-const" size-in-bits="64" id="weft_arg-const-pointer" />
    <class-decl name="weft_arg" size-in-bits="256" is-struct="yes" visibility="default" id="weft_arg-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="kind" type-id="weft_arg_kind" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="is_literal" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="type" type-id="weft_type" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="as" type-id="weft_buffer-const-pointer-int64_t-uint64_t-double-void-pointer-weft_shape-const-pointer-union" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="bytes" type-id="size_t" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_arg_kind" type-id="weft_arg_kind-tag" id="weft_arg_kind" />
    <enum-decl name="weft_arg_kind" id="weft_arg_kind-tag">
      <underlying-type type-id="type" />
      <enumerator name="WEFT_ARG_NONE" value="0" />
      <enumerator name="WEFT_ARG_BUFFER" value="1" />
      <enumerator name="WEFT_ARG_CONST_BUFFER" value="2" />
      <enumerator name="WEFT_ARG_SIGNED" value="3" />
      <enumerator name="WEFT_ARG_UNSIGNED" value="4" />
      <enumerator name="WEFT_ARG_FLOAT" value="5" />
      <enumerator name="WEFT_ARG_STRUCT" value="6" />
      <enumerator name="WEFT_ARG_ARRAY" value="7" />
    </enum-decl>
    <typedef-decl name="weft_buffer" type-id="weft_buffer-tag" id="weft_buffer" />
    <qualified-type-def type-id="weft_buffer" const="yes" id="weft_buffer-const" />
    <pointer-type-def type-id="weft_buffer-const" size-in-bits="64" id="weft_buffer-const-pointer" />
    <union-decl name="__anonymous_union__" size-in-bits="64" is-anonymous="yes" visibility="default" id="weft_buffer-const-pointer-int64_t-uint64_t-double-void-pointer-weft_shape-const-pointer-union">
      <data-member access="public">
        <var-decl name="buffer" type-id="weft_buffer-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="i64" type-id="int64_t" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="u64" type-id="uint64_t" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="f64" type-id="double" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="data" type-id="void-pointer" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="shape" type-id="weft_shape-const-pointer" visibility="default" />
      </data-member>
    </union-decl>
    <pointer-type-def type-id="weft_buffer" size-in-bits="64" id="weft_buffer-pointer" />
    <class-decl name="weft_buffer" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_buffer-tag" />
    <typedef-decl name="weft_device" type-id="weft_device-tag" id="weft_device" />
    <qualified-type-def type-id="weft_device" const="yes" id="weft_device-const" />
    <pointer-type-def type-id="weft_device-const" size-in-bits="64" id="weft_device-const-pointer" />
    <pointer-type-def type-id="weft_device" size-in-bits="64" id="weft_device-pointer" />
    <class-decl name="weft_device" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_device-tag" />
    <typedef-decl name="weft_device_info" type-id="weft_device_info-tag" id="weft_device_info" />
    <qualified-type-def type-id="weft_device_info" const="yes" id="weft_device_info-const" />
    <pointer-type-def type-id="weft_device_info-const" size-in-bits="64" id="weft_device_info-const-pointer" />
    <class-decl name="weft_device_info" size-in-bits="704" is-struct="yes" visibility="default" id="weft_device_info-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="backend" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="index" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="is_gpu" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="compute_units" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="memory_bytes" type-id="int64_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="features" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="driver" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="max_buffer_bytes" type-id="int64_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="576">
        <var-decl name="local_memory_bytes" type-id="int64_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="640">
        <var-decl name="max_group_items" type-id="int" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_embedded_" type-id="weft_embedded_-tag" id="weft_embedded_" />
    <qualified-type-def type-id="weft_embedded_" const="yes" id="weft_embedded_-const" />
    <pointer-type-def type-id="weft_embedded_-const" size-in-bits="64" id="weft_embedded_-const-pointer" />
    <class-decl name="weft_embedded_" size-in-bits="448" is-struct="yes" visibility="default" id="weft_embedded_-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="format" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="identity" type-id="uint64_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="source" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="defines" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="kernels" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="prebuilt" type-id="weft_prebuilt_-const-pointer" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_event" type-id="weft_event-tag" id="weft_event" />
    <qualified-type-def type-id="weft_event" const="yes" id="weft_event-const" />
    <pointer-type-def type-id="weft_event-const" size-in-bits="64" id="weft_event-const-pointer" />
    <pointer-type-def type-id="weft_event" size-in-bits="64" id="weft_event-pointer" />
    <class-decl name="weft_event" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_event-tag" />
    <typedef-decl name="weft_extent" type-id="weft_extent-tag" id="weft_extent" />
    <qualified-type-def type-id="weft_extent" const="yes" id="weft_extent-const" />
    <pointer-type-def type-id="weft_extent-const" size-in-bits="64" id="weft_extent-const-pointer" />
    <class-decl name="weft_extent" size-in-bits="128" is-struct="yes" visibility="default" id="weft_extent-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="value" type-id="int64_t" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_generic" type-id="weft_generic-tag" id="weft_generic" />
    <qualified-type-def type-id="weft_generic" const="yes" id="weft_generic-const" />
    <pointer-type-def type-id="weft_generic-const" size-in-bits="64" id="weft_generic-const-pointer" />
    <class-decl name="weft_generic" size-in-bits="192" is-struct="yes" visibility="default" id="weft_generic-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="is_type" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="136">
        <var-decl name="has_default" type-id="bool" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_header" type-id="weft_header-tag" id="weft_header" />
    <pointer-type-def type-id="weft_header" size-in-bits="64" id="weft_header-pointer" />
    <class-decl name="weft_header" size-in-bits="320" is-struct="yes" visibility="default" id="weft_header-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="wants_cpu_code" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="text" type-id="char-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="cpu_code" type-id="char-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="files" type-id="char-pointer" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_kernel" type-id="weft_kernel-tag" id="weft_kernel" />
    <qualified-type-def type-id="weft_kernel" const="yes" id="weft_kernel-const" />
    <pointer-type-def type-id="weft_kernel-const" size-in-bits="64" id="weft_kernel-const-pointer" />
    <pointer-type-def type-id="weft_kernel" size-in-bits="64" id="weft_kernel-pointer" />
    <class-decl name="weft_kernel" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_kernel-tag" />
    <typedef-decl name="weft_member" type-id="weft_member-tag" id="weft_member" />
    <qualified-type-def type-id="weft_member" const="yes" id="weft_member-const" />
    <pointer-type-def type-id="weft_member-const" size-in-bits="64" id="weft_member-const-pointer" />
    <class-decl name="weft_member" size-in-bits="832" is-struct="yes" visibility="default" id="weft_member-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="offset" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="type" type-id="weft_type" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="shape" type-id="weft_shape" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_module" type-id="weft_module-tag" id="weft_module" />
    <qualified-type-def type-id="weft_module" const="yes" id="weft_module-const" />
    <pointer-type-def type-id="weft_module-const" size-in-bits="64" id="weft_module-const-pointer" />
    <pointer-type-def type-id="weft_module" size-in-bits="64" id="weft_module-pointer" />
    <class-decl name="weft_module" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_module-tag" />
    <typedef-decl name="weft_operand" type-id="weft_operand-tag" id="weft_operand" />
    <qualified-type-def type-id="weft_operand" const="yes" id="weft_operand-const" />
    <pointer-type-def type-id="weft_operand-const" size-in-bits="64" id="weft_operand-const-pointer" />
    <class-decl name="weft_operand" size-in-bits="320" is-struct="yes" visibility="default" id="weft_operand-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="value" type-id="weft_arg" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_operator" type-id="weft_operator_handle-tag-const-pointer" id="weft_operator" />
    <class-decl name="weft_operator_handle" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_operator_handle-tag" />
    <qualified-type-def type-id="weft_operator_handle-tag" const="yes" id="weft_operator_handle-tag-const" />
    <pointer-type-def type-id="weft_operator_handle-tag-const" size-in-bits="64" id="weft_operator_handle-tag-const-pointer" />
    <typedef-decl name="weft_options" type-id="weft_options-tag" id="weft_options" />
    <qualified-type-def type-id="weft_options" const="yes" id="weft_options-const" />
    <pointer-type-def type-id="weft_options-const" size-in-bits="64" id="weft_options-const-pointer" />
    <class-decl name="weft_options" size-in-bits="192" is-struct="yes" visibility="default" id="weft_options-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="defines" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="include_dirs" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_param" type-id="weft_param-tag" id="weft_param" />
    <qualified-type-def type-id="weft_param" const="yes" id="weft_param-const" />
    <pointer-type-def type-id="weft_param-const" size-in-bits="64" id="weft_param-const-pointer" />
    <class-decl name="weft_param" size-in-bits="768" is-struct="yes" visibility="default" id="weft_param-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="type" type-id="char-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="is_buffer" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="200">
        <var-decl name="is_writable" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="rank" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="extents" type-id="char-const-pointer-8-array" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_prebuilt_" type-id="weft_prebuilt_-tag" id="weft_prebuilt_" />
    <qualified-type-def type-id="weft_prebuilt_" const="yes" id="weft_prebuilt_-const" />
    <pointer-type-def type-id="weft_prebuilt_-const" size-in-bits="64" id="weft_prebuilt_-const-pointer" />
    <class-decl name="weft_prebuilt_" size-in-bits="192" is-struct="yes" visibility="default" id="weft_prebuilt_-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="function" type-id="void-function-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="kernel" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="plan" type-id="char-const-pointer-const-pointer" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_recording" type-id="weft_recording-tag" id="weft_recording" />
    <pointer-type-def type-id="weft_recording" size-in-bits="64" id="weft_recording-pointer" />
    <class-decl name="weft_recording" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_recording-tag" />
    <typedef-decl name="weft_shape" type-id="weft_shape-tag" id="weft_shape" />
    <qualified-type-def type-id="weft_shape" const="yes" id="weft_shape-const" />
    <pointer-type-def type-id="weft_shape-const" size-in-bits="64" id="weft_shape-const-pointer" />
    <pointer-type-def type-id="weft_shape" size-in-bits="64" id="weft_shape-pointer" />
    <class-decl name="weft_shape" size-in-bits="576" is-struct="yes" visibility="default" id="weft_shape-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="rank" type-id="int" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="extents" type-id="int64_t-8-array" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="weft_status" type-id="weft_status-tag" id="weft_status" />
    <enum-decl name="weft_status" id="weft_status-tag">
      <underlying-type type-id="type" />
      <enumerator name="WEFT_OK" value="0" />
      <enumerator name="WEFT_ERROR_ARGUMENT" value="1" />
      <enumerator name="WEFT_ERROR_SOURCE" value="2" />
      <enumerator name="WEFT_ERROR_KERNEL" value="3" />
      <enumerator name="WEFT_ERROR_MEMORY" value="4" />
      <enumerator name="WEFT_ERROR_SYSTEM" value="5" />
    </enum-decl>
    <typedef-decl name="weft_stream" type-id="weft_stream-tag" id="weft_stream" />
    <pointer-type-def type-id="weft_stream" size-in-bits="64" id="weft_stream-pointer" />
    <class-decl name="weft_stream" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_stream-tag" />
    <typedef-decl name="weft_type" type-id="weft_type_handle-tag-const-pointer" id="weft_type" />
    <pointer-type-def type-id="weft_type" size-in-bits="64" id="weft_type-pointer" />
    <class-decl name="weft_type_handle" is-struct="yes" visibility="default" is-declaration-only="yes" id="weft_type_handle-tag" />
    <qualified-type-def type-id="weft_type_handle-tag" const="yes" id="weft_type_handle-tag-const" />
    <pointer-type-def type-id="weft_type_handle-tag-const" size-in-bits="64" id="weft_type_handle-tag-const-pointer" />
    <typedef-decl name="weft_wrap_options" type-id="weft_wrap_options-tag" id="weft_wrap_options" />
    <qualified-type-def type-id="weft_wrap_options" const="yes" id="weft_wrap_options-const" />
    <pointer-type-def type-id="weft_wrap_options-const" size-in-bits="64" id="weft_wrap_options-const-pointer" />
    <class-decl name="weft_wrap_options" size-in-bits="384" is-struct="yes" visibility="default" id="weft_wrap_options-tag">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="size_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="offset" type-id="int64_t" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="strides" type-id="int64_t-const-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="is_read_only" type-id="bool" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="release" type-id="void-pointer-void-function-pointer" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="context" type-id="void-pointer" visibility="default" />
      </data-member>
    </class-decl>
    <function-decl name="weft_argsort" mangled-name="weft_argsort" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_argsort">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_backend_name" mangled-name="weft_backend_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_backend_name">
      <parameter type-id="int" />
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_at" mangled-name="weft_buffer_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_at">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="int" />
      <parameter type-id="int64_t" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_bytes" mangled-name="weft_buffer_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_bytes">
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="size_t" />
    </function-decl>
    <function-decl name="weft_buffer_free" mangled-name="weft_buffer_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_free">
      <parameter type-id="weft_buffer-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_buffer_from_dlpack" mangled-name="weft_buffer_from_dlpack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_from_dlpack">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="DLManagedTensorVersioned-tag-pointer" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_is_" mangled-name="weft_buffer_is_" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_is_">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_type" />
      <parameter type-id="int" />
      <parameter type-id="bool" />
      <return type-id="bool" />
    </function-decl>
    <function-decl name="weft_buffer_native" mangled-name="weft_buffer_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_native">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="int64_t-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_buffer_new" mangled-name="weft_buffer_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_new">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="weft_type" />
      <parameter type-id="weft_shape" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_permute" mangled-name="weft_buffer_permute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_permute">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_shape" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_reshape" mangled-name="weft_buffer_reshape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_reshape">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_shape" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_shape" mangled-name="weft_buffer_shape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_shape">
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_shape" />
    </function-decl>
    <function-decl name="weft_buffer_slice" mangled-name="weft_buffer_slice" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_slice">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="int" />
      <parameter type-id="int64_t" />
      <parameter type-id="int64_t" />
      <parameter type-id="int64_t" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_strides" mangled-name="weft_buffer_strides" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_strides">
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_shape" />
    </function-decl>
    <function-decl name="weft_buffer_to_dlpack" mangled-name="weft_buffer_to_dlpack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_to_dlpack">
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="DLManagedTensorVersioned-tag-pointer" />
    </function-decl>
    <function-decl name="weft_buffer_type" mangled-name="weft_buffer_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_type">
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_type" />
    </function-decl>
    <function-decl name="weft_buffer_wrap" mangled-name="weft_buffer_wrap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_wrap">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="weft_type" />
      <parameter type-id="weft_shape" />
      <parameter type-id="void-pointer" />
      <parameter type-id="weft_wrap_options-const-pointer" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_check" mangled-name="weft_check" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_check">
      <parameter type-id="char-const-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_options-const-pointer" />
      <return type-id="weft_module-pointer" />
    </function-decl>
    <function-decl name="weft_check_file" mangled-name="weft_check_file" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_check_file">
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_options-const-pointer" />
      <return type-id="weft_module-pointer" />
    </function-decl>
    <function-decl name="weft_close" mangled-name="weft_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_close">
      <parameter type-id="weft_device-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_compile" mangled-name="weft_compile" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_compile">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_options-const-pointer" />
      <return type-id="weft_module-pointer" />
    </function-decl>
    <function-decl name="weft_copy" mangled-name="weft_copy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_copy">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_device_count" mangled-name="weft_device_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_count">
      <parameter type-id="char-const-pointer" />
      <parameter type-id="int-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_device_describe" mangled-name="weft_device_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_describe">
      <parameter type-id="weft_device-const-pointer" />
      <return type-id="weft_device_info-const-pointer" />
    </function-decl>
    <function-decl name="weft_device_name" mangled-name="weft_device_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_name">
      <parameter type-id="weft_device-const-pointer" />
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_device_native" mangled-name="weft_device_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_native">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_device_wrap" mangled-name="weft_device_wrap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_wrap">
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_device-pointer" />
    </function-decl>
    <function-decl name="weft_dot" mangled-name="weft_dot" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dot">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_einsum" mangled-name="weft_einsum" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_einsum">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_operand-const-pointer" />
      <return type-id="weft_buffer-pointer" />
    </function-decl>
    <function-decl name="weft_embedded_kernel_" mangled-name="weft_embedded_kernel_" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embedded_kernel_">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="weft_embedded_-const-pointer" />
      <parameter type-id="int" />
      <return type-id="weft_kernel-pointer" />
    </function-decl>
    <function-decl name="weft_embedded_type_" mangled-name="weft_embedded_type_" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embedded_type_">
      <parameter type-id="weft_embedded_-const-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="size_t" />
      <parameter type-id="weft_type-pointer" />
      <return type-id="weft_type" />
    </function-decl>
    <function-decl name="weft_emit" mangled-name="weft_emit" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_emit">
      <parameter type-id="weft_kernel-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_shape-const-pointer" />
      <parameter type-id="weft_arg-const-pointer" />
      <parameter type-id="int" />
      <return type-id="char-pointer" />
    </function-decl>
    <function-decl name="weft_emit_header" mangled-name="weft_emit_header" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_emit_header">
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_options-const-pointer" />
      <parameter type-id="char-const-pointer-const-pointer" />
      <parameter type-id="weft_header-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_error" mangled-name="weft_error" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_error">
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_event_elapsed" mangled-name="weft_event_elapsed" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_event_elapsed">
      <parameter type-id="weft_event-const-pointer" />
      <parameter type-id="weft_event-const-pointer" />
      <parameter type-id="double-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_event_free" mangled-name="weft_event_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_event_free">
      <parameter type-id="weft_event-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_event_native" mangled-name="weft_event_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_event_native">
      <parameter type-id="weft_event-const-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_event_new" mangled-name="weft_event_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_event_new">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_event-pointer" />
    </function-decl>
    <function-decl name="weft_event_wait" mangled-name="weft_event_wait" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_event_wait">
      <parameter type-id="weft_event-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_explain" mangled-name="weft_explain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_explain">
      <parameter type-id="weft_kernel-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_shape-const-pointer" />
      <parameter type-id="weft_arg-const-pointer" />
      <parameter type-id="int" />
      <return type-id="char-pointer" />
    </function-decl>
    <function-decl name="weft_fill_arg" mangled-name="weft_fill_arg" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_fill_arg">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_arg" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_follow" mangled-name="weft_follow" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_follow">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="weft_event-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_histogram" mangled-name="weft_histogram" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_histogram">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="double" />
      <parameter type-id="double" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_kernel_generic" mangled-name="weft_kernel_generic" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_kernel_generic">
      <parameter type-id="weft_kernel-const-pointer" />
      <parameter type-id="int" />
      <return type-id="weft_generic-const-pointer" />
    </function-decl>
    <function-decl name="weft_kernel_get" mangled-name="weft_kernel_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_kernel_get">
      <parameter type-id="weft_module-pointer" />
      <parameter type-id="char-const-pointer" />
      <return type-id="weft_kernel-pointer" />
    </function-decl>
    <function-decl name="weft_kernel_native" mangled-name="weft_kernel_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_kernel_native">
      <parameter type-id="weft_kernel-pointer" />
      <parameter type-id="weft_shape-const-pointer" />
      <parameter type-id="weft_arg-const-pointer" />
      <parameter type-id="int" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_kernel_param" mangled-name="weft_kernel_param" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_kernel_param">
      <parameter type-id="weft_kernel-const-pointer" />
      <parameter type-id="int" />
      <return type-id="weft_param-const-pointer" />
    </function-decl>
    <function-decl name="weft_kernel_resolve" mangled-name="weft_kernel_resolve" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_kernel_resolve">
      <parameter type-id="weft_kernel-pointer" />
      <parameter type-id="weft_arg-const-pointer" />
      <parameter type-id="int" />
      <parameter type-id="weft_extent-const-pointer" />
      <parameter type-id="weft_type-pointer" />
      <parameter type-id="weft_shape-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_launch_args" mangled-name="weft_launch_args" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_launch_args">
      <parameter type-id="weft_kernel-pointer" />
      <parameter type-id="weft_shape-const-pointer" />
      <parameter type-id="weft_arg-const-pointer" />
      <parameter type-id="int" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_load" mangled-name="weft_load" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_load">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_options-const-pointer" />
      <return type-id="weft_module-pointer" />
    </function-decl>
    <function-decl name="weft_lower_bound" mangled-name="weft_lower_bound" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_lower_bound">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_matmul" mangled-name="weft_matmul" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_matmul">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_module_free" mangled-name="weft_module_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_module_free">
      <parameter type-id="weft_module-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_module_kernel_name" mangled-name="weft_module_kernel_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_module_kernel_name">
      <parameter type-id="weft_module-const-pointer" />
      <parameter type-id="int" />
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_open" mangled-name="weft_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_open">
      <parameter type-id="char-const-pointer" />
      <return type-id="weft_device-pointer" />
    </function-decl>
    <function-decl name="weft_operator_get" mangled-name="weft_operator_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_operator_get">
      <parameter type-id="weft_module-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="weft_arg" />
      <return type-id="weft_operator" />
    </function-decl>
    <function-decl name="weft_pinned_free" mangled-name="weft_pinned_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pinned_free">
      <parameter type-id="void-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_pinned_new" mangled-name="weft_pinned_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pinned_new">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="size_t" />
      <return type-id="void-pointer" />
    </function-decl>
    <function-decl name="weft_read" mangled-name="weft_read" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_read">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="size_t" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_read_async" mangled-name="weft_read_async" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_read_async">
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="size_t" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_record_begin" mangled-name="weft_record_begin" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_record_begin">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_record_end" mangled-name="weft_record_end" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_record_end">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_recording-pointer" />
    </function-decl>
    <function-decl name="weft_recording_free" mangled-name="weft_recording_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_recording_free">
      <parameter type-id="weft_recording-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_recording_native" mangled-name="weft_recording_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_recording_native">
      <parameter type-id="weft_recording-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_reduce" mangled-name="weft_reduce" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_reduce">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_operator" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_reduce_axis" mangled-name="weft_reduce_axis" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_reduce_axis">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="int" />
      <parameter type-id="weft_operator" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_replay" mangled-name="weft_replay" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_replay">
      <parameter type-id="weft_recording-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_scan" mangled-name="weft_scan" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_scan">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_operator" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_scan_exclusive" mangled-name="weft_scan_exclusive" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_scan_exclusive">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_operator" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_select" mangled-name="weft_select" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_select">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_sort" mangled-name="weft_sort" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sort">
      <parameter type-id="weft_buffer-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_sort_by_key" mangled-name="weft_sort_by_key" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sort_by_key">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_stream_current" mangled-name="weft_stream_current" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_current">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_stream-pointer" />
    </function-decl>
    <function-decl name="weft_stream_free" mangled-name="weft_stream_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_free">
      <parameter type-id="weft_stream-pointer" />
      <return type-id="void" />
    </function-decl>
    <function-decl name="weft_stream_native" mangled-name="weft_stream_native" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_native">
      <parameter type-id="weft_stream-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_stream_new" mangled-name="weft_stream_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_new">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_stream-pointer" />
    </function-decl>
    <function-decl name="weft_stream_use" mangled-name="weft_stream_use" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_use">
      <parameter type-id="weft_stream-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_stream_wait" mangled-name="weft_stream_wait" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_wait">
      <parameter type-id="weft_stream-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_stream_wrap" mangled-name="weft_stream_wrap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_stream_wrap">
      <parameter type-id="weft_device-pointer" />
      <parameter type-id="void-pointer" />
      <return type-id="weft_stream-pointer" />
    </function-decl>
    <function-decl name="weft_type_get" mangled-name="weft_type_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_get">
      <parameter type-id="weft_module-pointer" />
      <parameter type-id="char-const-pointer" />
      <parameter type-id="size_t" />
      <return type-id="weft_type" />
    </function-decl>
    <function-decl name="weft_type_member" mangled-name="weft_type_member" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_member">
      <parameter type-id="weft_type" />
      <parameter type-id="int" />
      <return type-id="weft_member-const-pointer" />
    </function-decl>
    <function-decl name="weft_type_name" mangled-name="weft_type_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_name">
      <parameter type-id="weft_type" />
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_type_size" mangled-name="weft_type_size" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_size">
      <parameter type-id="weft_type" />
      <return type-id="size_t" />
    </function-decl>
    <function-decl name="weft_upper_bound" mangled-name="weft_upper_bound" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_upper_bound">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <parameter type-id="weft_buffer-const-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_version" mangled-name="weft_version" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_version">
      <return type-id="char-const-pointer" />
    </function-decl>
    <function-decl name="weft_wait" mangled-name="weft_wait" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_wait">
      <parameter type-id="weft_device-pointer" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_write" mangled-name="weft_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_write">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="size_t" />
      <return type-id="weft_status" />
    </function-decl>
    <function-decl name="weft_write_async" mangled-name="weft_write_async" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_write_async">
      <parameter type-id="weft_buffer-pointer" />
      <parameter type-id="void-pointer" />
      <parameter type-id="size_t" />
      <return type-id="weft_status" />
    </function-decl>
  </abi-instr>
</abi-corpus>
