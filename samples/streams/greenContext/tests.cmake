# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(one_partition "reserved.stream, others.stream" "reserved.stream, reserved.stream"
  FAILS_WITH "the long job kept out")

try_sizes(elements 1)
try_large(25 --elements 2147483659)
