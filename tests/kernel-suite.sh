#!/bin/bash
# Runs the kernel tests in the configuration that the environment sets, or exits with 77, which
# Meson counts as skipped, if this machine lacks what that needs.
#
#   kernel-suite.sh WEFT small|large     launch the cases outside, or inside, kernels/large
#   kernel-suite.sh WEFT nvrtc COMPILE   only compile every case's CUDA source
set -euo pipefail
weft=$1
tests=$(dirname "$0")

skip() {
    echo "Skipped: $1"
    exit 77
}

require_configuration() {
    local line
    line=$("$weft" devices | sed -nE "/^$WEFT_BACKEND(:0)? /p")
    if [[ $line == cuda*unavailable:* || $line == cpu*lacks* ]]; then
        skip "$line"
    fi
    command -v "${WEFT_CC:-cc}" >/dev/null || skip "${WEFT_CC:-cc} is not installed"
}

compile_for_cuda() {
    sources=$(mktemp -d)
    trap 'rm -rf "$sources"' EXIT
    "$weft" test --target cuda --out "$sources" "$tests/kernels" "$tests/../examples"
    # Many cases share a source.
    (cd "$sources" && sha256sum -- * | sort | uniq -w 64 | cut -c 67-) >"$sources/.distinct"
    mapfile -t names <"$sources/.distinct"
    "$1" "${names[@]/#/$sources/}"
}

case $2 in
small)
    require_configuration
    find "$tests/kernels" -path "$tests/kernels/large" -prune -o -name '*.weft' -print0 |
        sort -z | xargs -0 "$weft" test "$tests/../examples"
    ;;
large)
    require_configuration
    "$weft" test "$tests/kernels/large"
    ;;
nvrtc)
    compile_for_cuda "$3"
    ;;
*)
    exit 2
    ;;
esac
