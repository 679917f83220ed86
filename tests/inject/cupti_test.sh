#!/usr/bin/env bash
# cupti_test.sh COMPILER INCLUDE_FOLDER...: holds every call's layout, and cupti.hpp, against CUPTI's own headers.
set -euo pipefail
here=$(dirname "$0")
compiler=$1
shift

status=77
if command -v python3 >/dev/null; then
  python3 "$here/../../scripts/generate_call_layouts.py" --check --compiler "$compiler" "$@" && status=0 || status=$?
else
  echo "Python is not installed."
fi
if ((status == 77)) && [[ -n ${SHAKEDOWN_REQUIRE_TOOLS:-} ]]; then exit 1; fi
((status == 0)) || exit "$status"

"$compiler" -std=c++17 -fsyntax-only -I"$here/../../runner" "${@/#/-isystem}" "$here/cupti_check.cpp"
