# shellcheck shell=bash disable=SC2154
# Finds clang, and runs it.

# Sets `clang` to SHAKEDOWN_CLANG, or else to the system's clang, or else to the newest one with a version in its name.
find_clang() {
  local name names=(clang++ clang++-{30..14})
  [[ -z ${SHAKEDOWN_CLANG:-} ]] || names=("$SHAKEDOWN_CLANG")
  for name in "${names[@]}"; do
    command -v "$name" >/dev/null || continue
    clang=$name
    clang_version=$(run_clang -dumpversion)
    if [[ $clang_version =~ ^[0-9]+ ]] && ((BASH_REMATCH[0] >= 14)); then return; fi
  done
  if [[ ${SHAKEDOWN_CLANG:-} ]]; then
    fail "SHAKEDOWN_CLANG is $SHAKEDOWN_CLANG, which is not an installed clang of version 14 or later"
  fi
  fail "clang 14 or later is not installed. Install it (apt install clang), or name it in SHAKEDOWN_CLANG."
}

# Build scripts look for nvcc's words "release 13.0".
print_version() {
  echo "shakedown-cc: the compiler for Shakedown's simulated GPU, with $clang $clang_version"
  echo "It simulates the runtime API of CUDA release 13.0, V13.0.0"
}

# Whatever it is asked to do, clang looks for a toolkit and reads its cuda.h, unless it is told where one is.
run_clang() {
  local command=("$clang" --driver-mode=g++ --cuda-path=/nonexistent -Qunused-arguments "$@")
  [[ -z ${verbose:-} ]] || echo "${command[*]@Q}" >&2
  "${command[@]}"
}
