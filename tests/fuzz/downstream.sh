#!/bin/bash
# Whatever Weft accepts, the backends' compilers must accept too. This emits each kernel of a corpus
# for every backend, and gives the sources to those of their compilers that are installed.
#
#   downstream.sh BUILD CORPUS
set -euo pipefail
build=$(realpath "$1")
sources=$(mktemp -d)
(cd "$2" && WEFT_FUZZ_SOURCES=$sources "$build/tests/fuzz/replay-emit" >/dev/null)
cd "$sources"

compile() {
    # Weft does not read a native body.
    ! grep -q weft_native_ "$1" || return 77
    case $1 in
    *.cpu) cc -xc -std=gnu11 -march=native -Wno-psabi -Werror -fsyntax-only "$1" ;;
    *.cuda) "$build/tests/nvrtc/compile" "$1" >"$1.log" ;;
    *.opencl) clang -xcl -cl-std=CL1.2 -w -fsyntax-only "$1" ;;
    *.vulkan) glslc -fshader-stage=compute --target-env=vulkan1.2 -o /dev/null "$1" ;;
    esac
}

passed=0 failed=0 skipped=0
# A name is the input's hash, then the source's. Many inputs give the same source.
for source in $(find . -type f -printf '%f\n' | sort -t- -k2 -u); do
    status=0
    compile "$source" || status=$?
    case $status in
    0) passed=$((passed + 1)) ;;
    77 | 127) skipped=$((skipped + 1)) ;;
    *) failed=$((failed + 1)) && echo "Failed: $sources/$source" ;;
    esac
done
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" = 0 ] && rm -r "$sources"
