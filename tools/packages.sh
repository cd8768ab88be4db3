# Sourced by the set-up script and by CI: installs the Debian or Ubuntu packages that are missing.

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

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. If the build fails, install the equivalents of: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    echo "Installing missing packages: ${missing[*]}"
    # One unreachable source need not stop us: the install fails if it matters.
    as_root apt-get -qq update || echo "Could not refresh every package list; trying those at hand."
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
        --no-install-recommends install "${missing[@]}" >/dev/null
}
