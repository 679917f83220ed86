#!/usr/bin/env bash
# When quickstart takes the simulated GPU, on made-up machines. Nothing is installed.
# Usage: simulation_choice_test.sh SCRIPTED_DRIVER_FOLDER SAMPLE
# shellcheck disable=SC2317  # the stand-ins are called by the code under test
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
sample=$2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
ln -s "$checkout"/{common,simulator} "$root"
mkdir -p "$root"/{bare,with_gpu/dev}
touch "$root/with_gpu/dev/nvidia0"
unset CUDA_VISIBLE_DEVICES SHAKEDOWN_REQUIRE_GPU SHAKEDOWN_AS SHAKEDOWN_CLANG
export LD_LIBRARY_PATH=$1 SCRIPTED_CUDA='cuInit=!100' SHAKEDOWN_SYSROOT=$root/bare
# shellcheck source=scripts/packages.sh
source "$checkout/scripts/packages.sh"
# shellcheck source=scripts/simulator.sh
source "$checkout/scripts/simulator.sh"

failures=0
expect() {
  [[ $2 == "$3" ]] && return
  echo "$1: got '$2', expected '$3'"
  failures=1
}
answer() { if "$@" &>/dev/null; then echo yes; else echo no; fi; }
is_waived() { "$sample" || (($? == 77)); }

# on_machine ANSWER VARIABLE=VALUE...: quickstart and a real sample must agree on whether it may go without a GPU.
on_machine() {
  expect "quickstart with ${*:2}" "$(export "${@:2}" && answer may_go_without_gpu)" "$1"
  expect "a sample with ${*:2}" "$(export "${@:2}" && answer is_waived)" "$1"
}
on_machine yes 'SCRIPTED_CUDA=cuInit=!100'
on_machine yes 'SCRIPTED_CUDA=cuInit=!34'
on_machine yes SCRIPTED_CUDA=count=0
on_machine yes SCRIPTED_CUDA=count=1 SHAKEDOWN_SYSROOT="$root/with_gpu" CUDA_VISIBLE_DEVICES=
on_machine no SCRIPTED_CUDA=count=1
on_machine no 'SCRIPTED_CUDA=cuInit=!999'
on_machine no SCRIPTED_CUDA=cuInit=crash
on_machine no SHAKEDOWN_SYSROOT="$root/with_gpu"
on_machine no SHAKEDOWN_REQUIRE_GPU=1
on_machine no SHAKEDOWN_REQUIRE_GPU=second_gpu CUDA_VISIBLE_DEVICES=

expect "a clang that will do" "$(printf '#!/bin/sh\necho 14.0.6' >"$root/cc" && chmod +x "$root/cc" && SHAKEDOWN_CLANG=$root/cc answer has_clang)" yes
expect "one that is too old" "$(sed -i s/14/13/ "$root/cc" && SHAKEDOWN_CLANG=$root/cc answer has_clang)" no

install_thrust() { true; }
has_clang() { [[ -e $root/clang ]]; }
apt_install() { false; }
expect "no clang, and none to be had" "$(answer simulates_unasked)" no
apt_install() { touch "$root/$1"; }
for option in --require-gpu --require=gpu --expect --bench --preflight --foreign --samples-dir --launcher; do
  expect "run $option" "$(answer simulates_unasked vectorAdd "$option")" no
done
expect "a broken driver" "$(SCRIPTED_CUDA='cuInit=!999' answer simulates_unasked)" no
expect "clang, before it is needed" "$(answer has_clang)" no
expect "a plain run" "$(answer simulates_unasked --as jetson-agx-orin --json report.json)" yes
expect "clang, after that" "$(answer has_clang)" yes
expect "--simulate" "$(answer asks_to_simulate vectorAdd --simulate --jobs 2)" yes
expect "no option" "$(answer asks_to_simulate)" no
exit "$failures"
