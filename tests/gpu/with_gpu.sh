#!/usr/bin/env bash
# with_gpu.sh SAMPLE COMMAND...: runs COMMAND if SAMPLE passes, and otherwise ends with SAMPLE's verdict.
"$1" || exit
shift
exec "$@"
