#!/bin/sh
# launch.sh RUNNER PROGRAM...: starts a test, as the board in SHAKEDOWN_AS if that is set when the test runs.
runner=$1
shift
[ -z "${SHAKEDOWN_AS:-}" ] || exec "$runner" exec -- "$@"
exec "$@"
