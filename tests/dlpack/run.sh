#!/usr/bin/env bash
# run.sh LIBRARY FRAMEWORK: the exchange test, or exit 77 if the framework is not installed.
set -eu
here=$(dirname "$0")
# Only an absent package is a reason to skip. One that is there and won't import fails the test.
absent='import importlib.util, sys; sys.exit(all(map(importlib.util.find_spec, sys.argv[1:])))'
if ! command -v python3 >/dev/null || python3 -c "$absent" numpy "$2"; then
  echo "Skipped: this needs python3, with numpy and $2."
  exit 77
fi
export DLPACK_EXCHANGE_LIBRARY=$1 FRAMEWORK=$2 PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH=$here/../../samples/interop/dlpackExchange/python${PYTHONPATH:+:$PYTHONPATH}
exec python3 "$here/exchange_test.py" -v
