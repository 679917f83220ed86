#!/bin/sh
# Usage: expect_finding.sh KIND PROGRAM [ARGUMENT...]
# Succeeds only if the program fails, and the simulator reported a finding of that kind.
kind=$1
shift
output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"
if [ "$status" -eq 0 ]; then
  echo "The program exited with 0, and should have failed."
  exit 1
fi
case $output in
  *"shakedown: [$kind]"*) ;;
  *)
    echo "The program exited with $status, but had no finding of the kind [$kind]."
    exit 1
    ;;
esac
