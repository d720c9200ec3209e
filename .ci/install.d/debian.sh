# MLIR 22 and the tools that build the sample compiler, and the browser for the explorer. Sourced by .ci/run.

debian_packages="libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 cmake ninja-build ccache chromium"
# shellcheck disable=SC2086
if ! dpkg --status $debian_packages >/dev/null 2>&1; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $debian_packages
fi
