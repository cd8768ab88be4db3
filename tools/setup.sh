#!/bin/bash
# Takes a fresh Debian or Ubuntu machine to a running example, or to passing tests.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/packages.sh

build_packages=(gcc libc6-dev meson ninja-build pkg-config libxxhash-dev)
test_packages=(g++ clang cmake gdb git libcriterion-dev python3-dev python3-numpy python3-pytest python3-venv)

usage() {
    cat <<'END'
usage: tools/setup.sh example|test [MESON OPTION...]

Installs the packages that are missing, builds in build/, and then:
  example   multiplies two matrices on every device, checks the result and prints the speed
  test      runs the tests
END
}

install_backends() {
    install_optional OpenCL "${opencl_packages[@]}"
    install_optional Vulkan "${vulkan_packages[@]}" "$@"
}

install_examples() {
    install_optional 'the fem and blobs examples' libstb-dev
}

configure() {
    if [ -f build/build.ninja ]; then
        # Clearing what was found lets a package installed since then be seen.
        meson configure --clearcache build >/dev/null
        meson setup --reconfigure build "$@"
    else
        meson setup build "$@"
    fi
}

case "${1-}" in
example)
    install_packages "${build_packages[@]}"
    install_backends
    install_examples
    configure "${@:2}"
    ninja -C build
    build/examples/matmul
    ;;
test)
    install_packages "${build_packages[@]}" "${test_packages[@]}"
    install_backends "${vulkan_test_packages[@]}"
    install_examples
    install_optional 'the diffusion example' "${mpi_packages[@]}"
    configure -Dtests=enabled "${@:2}"
    WEFT_TEST_REQUIRE=${WEFT_TEST_REQUIRE-$(installed_backends)} python3 tests/run.py build
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
