#!/usr/bin/env bash
# exercises_test.sh SHAKEDOWN_CC: tries ./quickstart exercise in a copy of the repository. It needs no GPU.
set -euo pipefail
source_root=$(cd "$(dirname "$0")/../.." && pwd)
copy=$(mktemp -d "${TMPDIR:-/tmp}/with space.XXXXXX")
trap 'rm -rf "$copy"' EXIT
tar -C "$source_root" --exclude answer.cu -cf - quickstart scripts samples docs/samples.md common/cmake common/core |
  tar -C "$copy" -xf -
cd "$copy"
# The copy takes the simulator that is built already.
# shellcheck disable=SC2016 # The copy expands it.
printf 'provide_clang() { [[ -z ${NO_CLANG:-} ]]; }\nprovide_simulator() { echo %q; }\n' "$1" >>scripts/simulator.sh
unset SHAKEDOWN_REQUIRE_GPU CUDA_VISIBLE_DEVICES NVIDIA_VISIBLE_DEVICES
answer=samples/basics/hello/exercise/answer.cu

# expect STATUS PATTERN ARGUMENT...
expect() {
  local output status=0
  output=$(./quickstart exercise "${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] && return
  echo "'exercise ${*:3}' should exit with $1 and print '$2'. It exited with $status and printed: $output"
  exit 1
}

for folder in samples/*/*/exercise; do
  name=$(basename "$(dirname "$folder")")
  expect 0 "$name +not started +[A-Z]"
  expect 0 "^2\. " "$name" --hint 2
done
expect 0 "^1\. .*--hint 2" hello --hint
expect 64 "hints 1 to 2" hello --hint 3
expect 64 "no exercise named 'helo'" helo
expect 64 "Usage" hello --answer

# A made-up machine, in which the driver finds no GPU.
export CUDA_VISIBLE_DEVICES=99 SHAKEDOWN_SYSROOT=$copy/machine
expect 1 "Give every thread.*Marking $answer.*WRONG.*still the starter" hello
expect 0 "hello +wrong.*Next: ./quickstart exercise hello"

# answer_with OLD NEW: the solution, with one change.
answer_with() {
  sed "s|$1|$2|" samples/basics/hello/exercise/solution.cu >$answer
  expect 0 "hello +not marked yet"
}

answer_with "3 \* i" "3 * nothing"
expect 1 "does not compile" hello
expect 0 "hello +does not compile"
answer_with "3 \* i" "i * 3"
SHAKEDOWN_REQUIRE_GPU=off expect 0 "DONE.*simulated" hello
expect 0 "hello +done.*Next: ./quickstart exercise vectorAdd"

# This stand-in for nvcc makes a program that exits with GPU_STATUS, so that each of a real GPU's marks can be had.
cat >nvcc <<'NVCC'
#!/usr/bin/env bash
[[ $1 != --* ]] || exec echo "release 13.0"
printf '#!/bin/sh\nexit $GPU_STATUS\n' >"${@: -1}"
chmod +x "${@: -1}"
NVCC
chmod +x nvcc
export CUDACXX=$copy/nvcc

# expect_state GPU_STATUS STATUS PATTERN STATE
expect_state() {
  GPU_STATUS=$1 expect "$2" "$3" hello
  expect 0 "hello +$4"
}

# The simulator never stands in for a GPU that is required, or that is there and broken.
SHAKEDOWN_REQUIRE_GPU=yse expect_state 3 3 "DONE.*simulated" "not marked yet"
mkdir -p machine/dev
touch machine/dev/nvidia0
expect_state 3 3 "DONE.*simulated" "not marked yet"

NO_CLANG=1 expect_state 139 1 "it crashed" "wrong"
NO_CLANG=1 expect_state 2 2 "--hint" "right but slow"
NO_CLANG=1 expect_state 0 0 "no clang" "done"

# A finding fails what the GPU passes. What isn't simulated is left to the GPU, and is not marked without one.
answer_with "3 \* i" "numbers[1000]"
expect_state 0 1 "shakedown: \[.*did not show" "wrong"
answer_with "3 \* i" '3 * i; asm volatile("pmevent 1;")'
expect_state 0 0 "not-simulated" "done"
CUDA_VISIBLE_DEVICES="" expect_state 0 3 "NOT MARKED" "not marked yet"
