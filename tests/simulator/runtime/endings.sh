#!/bin/sh
# Usage: endings.sh PROGRAM. Runs each case of endings.cu, and checks its exit status, its finding and its own verdict.
program=$1
failures=0

complain() {
  printf '%s\n' "$1"
  failures=$((failures + 1))
}

# expect CASE [KIND]
expect() {
  output=$("$program" "$1" 2>&1)
  status=$?
  wanted_status=0
  [ -z "${2-}" ] || wanted_status=1
  found=$(printf '%s\n' "$output" | sed -n 's/^shakedown: \[\([^]]*\)\].*/\1/p' | head -n 1)
  case $status,$found,$output in
    "$wanted_status,${2-},"*"as expected"*) ;;
    *) complain "$1 exited with $status, and should have with $wanted_status and the finding [${2-}]: $output" ;;
  esac
}

expect overrun out-of-bounds
expect misaligned misaligned
expect assertion assertion
expect trap trap
expect use_after_free_in_stream freed-memory
expect no_peer_access out-of-bounds
expect no_pool_access out-of-bounds
expect not_simulated not-simulated
expect foreign_code not-simulated
expect unread_refusal refused-launch
expect fault_at_exit out-of-bounds
expect work_at_exit
expect static_destructor
expect host_waits_with_no_call

order() { SHAKEDOWN_SIM_SEED=$1 "$program" order_of_streams; }
[ "$(order 0)" = 01234567 ] || complain "Seed 0 should run streams in the order of their work."
[ "$(order 1)" = "$(order 1)" ] || complain "One seed gave two orders."
[ "$(order 1)" != "$(order 2)" ] || complain "Two seeds gave one order."
[ "$failures" -eq 0 ]
