#!/bin/bash
# Runs the kernel tests in the configuration that the environment sets.
#
#   kernel-suite.sh WEFT small|large     launch the cases outside, or inside, kernels/large
#   kernel-suite.sh WEFT driver          the small ones that depend on a device's driver
#   kernel-suite.sh WEFT vectors         those that depend on the CPU's compiler and instructions
#   kernel-suite.sh WEFT programs        only whole programs, such as the examples
#   kernel-suite.sh WEFT emit BACKEND    only emit every case's source
#   kernel-suite.sh WEFT nvrtc COMPILE   only compile every case's CUDA source
#   kernel-suite.sh WEFT spirv           only compile every case's GLSL, and validate the SPIR-V
set -euo pipefail
weft=$(realpath "$1")
tests=$(dirname "$0")

# These test the front end, or passes that do the same for every target.
same_everywhere='errors|source|einsum/mistakes|arithmetic/literals|types/(generics|names)|arrays/(rows|slices)'
same_everywhere+='|control/(order|switch)|faults/(assert|off_by_one|slices)|ranges/bounds'
# On the CPU, these come down to loops of the operations that the others test.
same_on_every_cpu='ranges|einsum|library/random|groups/(barriers|between_groups|faults|local_memory|shapes)'

# Launches the examples' cases, and those of the files and folders that the pattern does not name.
launch_all_but() {
    (cd "$tests/kernels" && find . -name '*.weft') | sort | grep -vE "^\./($1)(/|\.weft)" |
        while read -r name; do printf '%s\0' "$tests/kernels/${name#./}"; done |
        xargs -0 "$weft" test "$tests/../examples"
}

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
    launch_all_but large
    ;;
driver)
    launch_all_but "large|$same_everywhere"
    ;;
vectors)
    launch_all_but "large|$same_everywhere|$same_on_every_cpu"
    ;;
programs)
    "$weft" test "$tests/../examples" "$tests/kernels/"{programs,schedules}
    ;;
large)
    "$weft" test "$tests/kernels/large"
    ;;
emit)
    "$weft" test --target "$3" "$tests/kernels" "$tests/../examples"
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
