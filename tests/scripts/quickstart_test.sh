#!/usr/bin/env bash
# quickstart's choices, with functions in place of the package tools: nothing is installed.
# shellcheck disable=SC2317  # the stand-ins are called by the code under test
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/toolkit.sh
source "$root/scripts/toolkit.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0
expect() {
  [[ $2 == "$3" ]] && return
  echo "$1: got '$2', expected '$3'"
  failures=1
}

as_root() { "$@"; }
can_use_apt() { true; }
conda_tool() { false; }
apt-cache() { if [[ $1 == pkgnames ]]; then printf '%s\n' "${on_offer[@]}"; else echo "  Candidate: $distribution_toolkit"; fi; }
apt-get() {
  if [[ $* == *--simulate* ]]; then echo "Inst $brought_along (1.0)"; elif [[ $1 == install ]]; then echo "${*: -1}" >>"$scratch/installed"; fi
}
driver_cuda_version() { echo "$driver"; }
installed_by() {
  : >"$scratch/installed"
  ("$@") >"$scratch/said" 2>&1 || true
  cat "$scratch/installed"
}

on_offer=(cuda-nvcc-11-8 cuda-nvcc-12-6 cuda-nvcc-12-10 cuda-nvcc-13-0) distribution_toolkit="(none)" brought_along=libc6
driver=12.6
expect "the newest toolkit that the driver runs" "$(installed_by install_toolkit | xargs)" "cuda-nvcc-12-6 libnvjitlink-12-6 cuda-cupti-12-6"
expect "it says so first" "$(grep -c 'Installing.*cuda-nvcc-12-6' "$scratch/said")" 1
driver=""
expect "the newest toolkit, with no driver" "$(installed_by install_toolkit | xargs)" "cuda-nvcc-13-0 libnvjitlink-13-0 cuda-cupti-13-0"

on_offer=() distribution_toolkit=12.4.131~12.4.1-2
expect "the distribution's toolkit" "$(installed_by install_toolkit)" nvidia-cuda-toolkit
for brought_along in libnvidia-compute-550 libcuda1 nvidia-driver-550 nvidia-kernel-dkms cuda-drivers nvidia-l4t-cuda; do
  expect "never $brought_along" "$(installed_by install_toolkit)" ""
done
brought_along=libc6 distribution_toolkit=11.8.89~11.8.0-5
expect "no toolkit that is too old" "$(installed_by install_toolkit)" ""

mkdir -p "$scratch/cuda/bin"
printf '#!/bin/sh\necho "Cuda compilation tools, release 12.6, V12.6.68"\n' >"$scratch/cuda/bin/nvcc"
chmod +x "$scratch/cuda/bin/nvcc"
nvcc_on_path() { false; }
expect "an nvcc that is off PATH" "$(CUDACXX="" CUDA_HOME=$scratch/cuda find_nvcc)" "$scratch/cuda/bin/nvcc"
expect "an nvcc that won't run" "$(CUDACXX=/bin/false CUDA_HOME=$scratch/cuda find_nvcc 2>&1 >/dev/null)" \
  "quickstart: Passing over /bin/false: it won't tell its version."

expect "jobs on a 4 GiB board" "$(jobs_for 6 $((3 * 1024 * 1024)))" 3
expect "jobs with hardly any memory" "$(jobs_for 6 1000)" 1
expect "jobs on a server" "$(jobs_for 16 $((128 * 1024 * 1024)))" 16
exit "$failures"
