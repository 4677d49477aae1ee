# shellcheck shell=bash
# Shared by the scripts here, which source it. It moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian packages that are missing, and says so.
need_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; going on as if the equivalents of these were here: $*"
        return
    fi
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing missing packages: ${missing[*]}"
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# PoCL runs OpenCL on the CPU, so there is always a device.
need_build_packages() {
    need_packages gcc libc6-dev make cmake libsqlite3-dev libjansson-dev zlib1g-dev \
        opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd libclang1 "$@"
}

# Builds the named targets, or all, in the folder $1. .ci/run builds once and then runs scripts side
# by side, so it names that folder in ALREADY_BUILT.
build_targets() {
    if [[ $(realpath -m "$1") != "${ALREADY_BUILT-}" ]]; then
        cmake -B "$1" >/dev/null
        cmake --build "$1" --parallel "$(nproc)" ${2+--target} "${@:2}"
    fi
}

# Sets $scratch to a folder that goes when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# Makes a new repository, on the branch main, of the working tree as it stands.
copy_checkout() {
    mkdir "$1"
    git ls-files -z --cached --others --exclude-standard |
        tar --create --null --ignore-failed-read --files-from - | tar --extract --directory "$1"
    git -C "$1" init --quiet --initial-branch main
    git -C "$1" add --all
    git -C "$1" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit --quiet --message Copy
}

# Keeps what follows out of the user's own database and caches, which lie under this folder instead.
use_home() {
    mkdir -p "$1"
    export HOME=$1
    unset XDG_DATA_HOME XDG_CACHE_HOME "${!HONE_@}"
}
