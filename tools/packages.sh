# Sourced by the set-up script and by CI: installs the Debian or Ubuntu packages that are missing.

# With these, a backend builds, and runs on the CPU if there is no GPU.
opencl_packages=(opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd)
vulkan_packages=(libvulkan-dev libshaderc-dev glslang-dev spirv-tools mesa-vulkan-drivers)
vulkan_test_packages=(glslc vulkan-validationlayers)
# For the diffusion example; the library itself needs no MPI.
mpi_packages=(libopenmpi-dev openmpi-bin)

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This needs root, and sudo is not installed. Run as root: $*" >&2
        return 1
    fi
}

are_installed() {
    local package
    for package in "$@"; do
        is_installed "$package" || return 1
    done
}

# False if there is nothing to do. Otherwise it sets `missing`, and refreshes the lists, once.
find_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install the equivalents of: $*"
        return 1
    fi
    local package
    missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 1
    [ -z "${has_refreshed-}" ] || return 0
    has_refreshed=yes
    # One unreachable source need not stop us: the install fails if it matters.
    as_root apt-get -qq update || echo "Could not refresh every package list; trying those at hand."
}

install_missing() {
    echo "Installing missing packages: ${missing[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
        --no-install-recommends --no-remove install "${missing[@]}" >/dev/null
}

install_packages() {
    find_missing "$@" || return 0
    install_missing
}

# install_optional WHAT PACKAGE...: all of them; or none, if this release lacks one (Ubuntu 22.04 has
# no shaderc), or if one would displace an installed package (a vendor's own OpenCL loader).
install_optional() {
    local reason
    find_missing "${@:2}" || return 0
    if reason=$(apt-get -qq --simulate --no-install-recommends --no-remove \
        install "${missing[@]}" 2>&1 >/dev/null); then
        install_missing
    else
        echo "Skipping the packages for $1 (${missing[*]}): $reason"
    fi
}

# The backends and tools whose tests must not be skipped, since all that they need is installed.
installed_backends() {
    local names=check
    ! are_installed "${opencl_packages[@]}" || names+=' opencl'
    ! are_installed "${vulkan_packages[@]}" "${vulkan_test_packages[@]}" || names+=' vulkan'
    ! are_installed "${mpi_packages[@]}" || names+=' mpi'
    ! are_installed abigail-tools || names+=' abi'
    echo "$names"
}
