#!/usr/bin/env bash
# What CMake makes of a toolkit that doesn't suit the machine, or that lies beside another.
# Usage: toolkit_test.sh SCRIPTED_DRIVER_FOLDER CMAKE NVCC HOST_COMPILER
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scripted_driver=$1 cmake=$2 nvcc=$3 host_compiler=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CUDAARCHS
cat >"$scratch/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.22)
project(Toolkit LANGUAGES CXX)
include("$checkout/common/cmake/Toolkit.cmake")
END

failures=0
# expect_configure STATUS TEXT [CMAKE OPTION...]
expect_configure() {
  local status=0 said
  rm -rf "$scratch/build"
  said=$(LD_LIBRARY_PATH=$scripted_driver "$cmake" -S "$scratch" -B "$scratch/build" -DCMAKE_CUDA_COMPILER="$nvcc" \
    -DCMAKE_{CXX,CUDA_HOST}_COMPILER="$host_compiler" "${@:3}" 2>&1 | tr -s ' \n' ' ') || status=$?
  [[ $status == "$1" && $said == *"$2"* ]] && return
  echo "Expected status $1 and '$2', and got status $status and: $said"
  failures=1
}

# No supported toolkit builds for Kepler, so these hold for CUDA 12 and 13 alike.
SCRIPTED_CUDA='0:75=3 0:76=5' expect_configure 1 "This toolkit can't build for the sm_35 GPU here"

# A second toolkit, where CMake looks first. The GPUs are an old display card and an H100.
mkdir -p "$scratch/other/lib"
touch "$scratch"/other/lib/libcudart{.so,_static.a}
SCRIPTED_CUDA='0:75=3 0:76=5 1:75=9 1:76=0' expect_configure 0 "The samples will fail on that GPU" -DCMAKE_PREFIX_PATH="$scratch/other"
if grep -E "^CUDA_(CUDART|cudart).*=($scratch/other|.*NOTFOUND)" "$scratch/build/CMakeCache.txt"; then
  echo "CMake did not take the runtime of nvcc's own toolkit."
  failures=1
fi

# A glibc that declares one of CUDA's functions differently, as 2.41 does cospi.
mkdir -p "$scratch/glibc/bits"
printf '#include_next <bits/mathcalls.h>\nextern "C" double normcdf(double) noexcept(true);\n' >"$scratch/glibc/bits/mathcalls.h"
expect_configure 1 "glibc is newer than the toolkit of $nvcc, and the two declare normcdf() differently" -DCMAKE_CUDA_FLAGS="-I$scratch/glibc"

wheels=$scratch/site-packages/nvidia/cu13
mkdir -p "$wheels/bin"
touch "$wheels/bin/nvcc"
# shellcheck disable=SC2016 # these are nvcc's variables
echo 'LIBRARIES =+ "-L$(TOP)/lib$(_TARGET_SIZE_)"' >"$wheels/bin/nvcc.profile"
expect_configure 1 "ln -s lib" -DCMAKE_CUDA_COMPILER="$wheels/bin/nvcc"
exit "$failures"
