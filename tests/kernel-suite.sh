#!/bin/bash
# Runs the kernel tests in the configuration that the environment sets.
#
#   kernel-suite.sh WEFT small|large     launch the cases outside, or inside, kernels/large
#   kernel-suite.sh WEFT nvrtc COMPILE   only compile every case's CUDA source
#   kernel-suite.sh WEFT spirv           only compile every case's GLSL, and validate the SPIR-V
set -euo pipefail
weft=$(realpath "$1")
tests=$(dirname "$0")

# Leaves the files' names in `names`, and their folder in `sources`.
emit_for() {
    sources=$(mktemp -d)
    trap 'rm -rf "$sources"' EXIT
    "$weft" test --target "$1" --out "$sources" "$tests/kernels" "$tests/../examples"
    # Many cases share a source.
    (cd "$sources" && sha256sum -- * | sort | uniq -w 64 | cut -c 67-) >"$sources/.distinct"
    mapfile -t names <"$sources/.distinct"
}

validate_spirv() {
    if ! hash glslc spirv-val; then
        [[ ${WEFT_TEST_REQUIRE-} == *vulkan* ]] && exit 1 || exit 77
    fi
    emit_for vulkan
    cd "$sources"
    glslc -c -fshader-stage=compute --target-env=vulkan1.2 "${names[@]}"
    printf '%s.spv\0' "${names[@]%.vulkan}" |
        xargs -0 -t -n 1 spirv-val --target-env vulkan1.2 --scalar-block-layout
    echo "${#names[@]} passed, 0 failed"
}

case $2 in
small)
    find "$tests/kernels" -path "$tests/kernels/large" -prune -o -name '*.weft' -print0 |
        sort -z | xargs -0 "$weft" test "$tests/../examples"
    ;;
large)
    "$weft" test "$tests/kernels/large"
    ;;
nvrtc)
    emit_for cuda
    "$3" "${names[@]/#/$sources/}"
    ;;
spirv)
    validate_spirv
    ;;
*)
    exit 2
    ;;
esac
