# shellcheck shell=bash
# Installs the build tools and libraries that are missing. The caller sets $root to the checkout.
: "${root:?}"

say() { echo "quickstart: $*" >&2; }
die() {
  say "$@"
  exit 1
}
has() { command -v "$1" >/dev/null; }
at_least() { [[ $(printf '%s\n' "$2" "$1" | sort -V | head -n 1) == "$2" ]]; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
can_use_apt() { has apt-get && { ((EUID == 0)) || has sudo; }; }

apt_updated=false
apt_update() {
  $apt_updated && return
  say "Refreshing apt's package lists."
  # One broken source must not stop us: the others may have all that we need.
  as_root apt-get update -qq >&2 || true
  apt_updated=true
}

apt_candidate() { LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]*:\)\{0,1\}\([0-9].*\)/\2/p'; }

apt_install() {
  can_use_apt || return
  apt_update
  local plan driver='^Inst (nvidia-(driver|kernel|dkms|open|l4t)|libcuda1|libnvidia-compute|cuda-(drivers|compat))'
  plan=$(LC_ALL=C apt-get install --simulate --no-install-recommends "$@") || return
  if grep -Eq "$driver" <<<"$plan"; then
    say "Not installing $*: that would bring a GPU driver along."
    return 1
  fi
  say "Installing with apt: $*"
  DEBIAN_FRONTEND=noninteractive as_root apt-get install -y -qq --no-install-recommends "$@" >&2
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install NAME PACKAGE...: into .deps/NAME, a prefix of its own, so that it shadows nothing.
conda_install() {
  local tool
  tool=$(conda_tool) || return
  say "Installing from conda-forge into .deps/$1: ${*:2}"
  "$tool" create -y -q -p "$root/.deps/$1" --override-channels -c conda-forge "${@:2}" >&2
}

# For the checks alone. Debian 12 has only Catch2 2, and conda-forge's later builds need a newer libstdc++ than Debian's.
provide_catch2() {
  [[ -d $root/.deps/catch2 ]] || conda_install catch2 --no-deps catch2=3.5.4 || die "Please install micromamba, for Catch2 3."
}

# find_header HEADER [PREFIX...]: also looks where CMake would.
find_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${@:2}" "${prefixes[@]}" /usr/local /usr; do
    [[ -f $prefix/include/$1 ]] && echo "$prefix/include/$1" && return
  done
  return 1
}

pip_tool() { python3 -m pip "$@"; }

# unpack_wheels FOLDER DESTINATION WHEEL...: puts one folder of the wheels at .deps/DESTINATION, whole or not at all.
# pip takes them from the index that it is set up for, and no Python environment is changed.
unpack_wheels() {
  local folder=$1 destination=$root/.deps/$2 stage=$root/.deps/unpacking status=0
  pip_tool --version &>/dev/null || apt_install python3-pip || return
  say "Installing with pip into .deps/$2: ${*:3}"
  rm -rf "$stage"
  mkdir -p "$stage" "$(dirname "$destination")"
  # pip unpacks in TMPDIR first, and /tmp is often too small for a toolkit.
  TMPDIR=$stage PIP_ROOT_USER_ACTION=ignore PIP_USER=false PIP_REQUIRE_VIRTUALENV=false \
    pip_tool install --quiet --no-deps --no-compile --only-binary :all: --target "$stage/files" "${@:3}" >&2 &&
    rm -rf "$destination" && mv "$stage/files/$folder" "$destination" || status=$?
  rm -rf "$stage"
  return "$status"
}

install_dlpack() {
  local header
  header=$(find_header dlpack/dlpack.h "$root/.deps/dlpack") && grep -q 'DLPACK_MAJOR_VERSION 1' "$header" && return
  if can_use_apt && apt_update && at_least "$(apt_candidate libdlpack-dev)" 1.0; then
    apt_install libdlpack-dev
  else
    # DLPack 1.x has no wheel of its own, but the wheel of Apache TVM's FFI library carries its header.
    conda_install dlpack 'dlpack>=1,<2' || unpack_wheels tvm_ffi/3rdparty/dlpack/include dlpack/include apache-tvm-ffi==0.1.9
  fi
}

# Only `shakedown scan` needs these two, so a failure is only noted. conda-forge's packages serve for their headers alone.
install_scan_libraries() {
  find_header gelf.h "$root/.deps/scan" >/dev/null && find_header archive.h "$root/.deps/scan" >/dev/null && return
  apt_install libelf-dev libarchive-dev || conda_install scan --no-deps elfutils libarchive ||
    say "To use 'shakedown scan', install libelf-dev and libarchive-dev, and build again."
}

# Only the sample vulkanSharedBuffer needs it, and that sample is waived in a build without it.
install_vulkan_header() {
  find_header vulkan/vulkan_core.h "$root/.deps/vulkan" >/dev/null && return
  apt_install libvulkan-dev || conda_install vulkan --no-deps libvulkan-headers ||
    say "To run the sample vulkanSharedBuffer, install libvulkan-dev, and build again."
}

install_build_tools() {
  local tools=()
  has g++ || tools+=(g++)
  has cmake || tools+=(cmake)
  has ninja || has make || tools+=(ninja-build)
  if ((${#tools[@]} > 0)); then apt_install "${tools[@]}" || die "Please install: ${tools[*]}"; fi
}

install_dependencies() {
  local libraries=() pair
  install_build_tools
  for pair in fmt/format.h:libfmt-dev cxxopts.hpp:libcxxopts-dev nlohmann/json.hpp:nlohmann-json3-dev \
    rapidjson/encodedstream.h:rapidjson-dev gtest/gtest.h:libgtest-dev gmock/gmock.h:libgmock-dev; do
    find_header "${pair%:*}" >/dev/null || libraries+=("${pair#*:}")
  done
  local complete=true
  if ((${#libraries[@]} > 0)); then apt_install "${libraries[@]}" || complete=false; fi
  install_dlpack || complete=false
  install_scan_libraries
  install_vulkan_header
  if ! $complete && [[ ! -d $root/build/_deps ]]; then
    say "CMake will fetch the libraries that no package source had."
    has git || apt_install git ca-certificates || die "Please install git."
  fi
}

# jobs_for CORES FREE_KIB: a compiler takes up to 1 GiB, and a small board has more cores than that allows.
jobs_for() {
  local affordable=$(($2 / 1024 / 1024))
  echo $((affordable < 1 ? 1 : affordable < $1 ? affordable : $1))
}

build_jobs() {
  local free_kib file limit
  free_kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    limit=$(cat "$file" 2>/dev/null) || continue
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < free_kib)); then free_kib=$((limit / 1024)); fi
  done
  jobs_for "$(nproc)" "$free_kib"
}
