#!/usr/bin/env bash
# Times what a newcomer with no GPU waits for, in fresh clones of this commit and on two cores, against the goals.
# Run it on an idle machine that has the packages installed. It takes about five minutes.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset SHAKEDOWN_REQUIRE_GPU SHAKEDOWN_AS CMAKE_BUILD_PARALLEL_LEVEL "${!SHAKEDOWN_SIM_@}"
export CUDA_VISIBLE_DEVICES='' CCACHE_DISABLE=1
taskset -cp "$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')" $$ >/dev/null
missed=0

# fresh_clone NAME: makes it, and enters it. DLPack's header counts as an installed package.
fresh_clone() {
  git clone --quiet "$root" "$scratch/$1"
  cd "$scratch/$1"
  if [[ -d $root/.deps/dlpack ]]; then mkdir .deps && cp -rL "$root/.deps/dlpack" .deps; fi
}

# measure WHAT GOAL_SECONDS EXIT_CODE COMMAND...
measure() {
  local start=${EPOCHREALTIME/[.,]/} status=0 milliseconds verdict=met
  "${@:4}" &>"$scratch/log" || status=$?
  milliseconds=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
  ((status == $3)) || die "'${*:4}' exited with $status, and not with $3: $(tail -n 40 "$scratch/log")"
  if ((milliseconds >= $2 * 1000)); then verdict=MISSED missed=$((missed + 1)); fi
  printf '%-50s%4d.%02d s   goal %3d s, %s\n' "$1" $((milliseconds / 1000)) $((milliseconds % 1000 / 10)) "$2" "$verdict"
}

fresh_clone exercises
measure "the first exercise, from a fresh clone" 45 1 ./quickstart exercise hello
cp samples/basics/hello/exercise/{solution,answer}.cu
measure "a later answer" 10 0 ./quickstart exercise hello

fresh_clone samples
measure "./quickstart run, from a fresh clone" 300 0 ./quickstart run
measure "the run alone" 90 0 build/bin/shakedown run --simulate
grep ' passed, ' "$scratch/log"

build/bin/shakedown-cc -O2 scripts/benchmark_matmul.cu -o "$scratch/matmul"
measure "a tiled 256 x 256 x 256 matmul, with all checks" 1 0 "$scratch/matmul"

((missed == 0)) || die "$missed of the goals were missed."
