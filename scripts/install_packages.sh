#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing:  install_packages.sh build|clang|packages
set -euo pipefail

case "${1:-}" in
  build)
    wanted=(g++ cmake ninja-build python3-dev python3-venv libcereal-dev libcli11-dev libeigen3-dev
            libfmt-dev libgmock-dev libgtest-dev libminizip-dev libopenmpi-dev libpugixml-dev
            libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev openmpi-bin xz-utils)
    [[ $(uname -m) != x86_64 ]] || wanted+=(libxbyak-dev) ;;
  clang) wanted=(clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev libomp-22-dev) ;;
  packages) wanted=(ccache dpkg-dev file git) ;;
  *) echo "usage: $0 build|clang|packages" >&2; exit 2 ;;
esac

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu; make sure that you have the likes of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=()
[[ $(id -u) == 0 ]] || as_root=(sudo)
"${as_root[@]}" apt-get update --quiet
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
