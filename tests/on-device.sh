#!/bin/bash
# Runs a test on the device that WEFT_BACKEND names.
#
#   on-device.sh WEFT COMMAND...
#
# If this machine lacks that device, it exits with 77, which Meson counts as skipped; or it fails,
# if WEFT_TEST_REQUIRE lists the backend. On Vulkan, any word from the validation layers ends it.
set -euo pipefail
weft=$1
shift

skip() {
    echo "Skipped: $1"
    exit 77
}

is_required() {
    [[ " ${WEFT_TEST_REQUIRE-} " == *" $WEFT_BACKEND "* ]]
}

require_device() {
    local line
    command -v "${WEFT_CC:-cc}" >/dev/null || skip "${WEFT_CC:-cc} is not installed"
    line=$("$weft" devices | sed -nE "/^$WEFT_BACKEND(:0)? /p")
    [[ $line == *unavailable:* ]] || return 0
    # The CPU is always there, though it may lack the instructions asked for.
    if is_required || [[ $line == cpu* && $line != *lacks* ]]; then
        echo "This backend must start here, but: $line"
        exit 1
    fi
    skip "$line"
}

# The loader passes over a layer that it cannot find, so that silence alone would prove nothing.
validate_vulkan() {
    export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    VK_LAYER_SETTINGS_PATH=$(realpath "$(dirname "$0")/vulkan_driver/vk_layer_settings.txt")
    export VK_LAYER_SETTINGS_PATH
    local loaded
    loaded=$(VK_LOADER_DEBUG=layer "$weft" devices 2>&1)
    grep -q "Insert instance layer.*$VK_INSTANCE_LAYERS" <<<"$loaded" && return
    echo 'The validation layers did not load; install vulkan-validationlayers.'
    unset VK_INSTANCE_LAYERS
    ! is_required || exit 1
}

require_device
[ "$WEFT_BACKEND" != vulkan ] || validate_vulkan
exec "$@"
