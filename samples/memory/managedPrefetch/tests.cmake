# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(wrong_kernel "if (i < count) out[i]" "if (i > 0 && i < count) out[i]"
  FAILS_WITH "1 of .* wrong")

try_sizes(elements 1)
try_sizes(elements 16777217)  # one more than a piece

exempt_from_audit("drop cuMemcpyHtoDAsync" BECAUSE "that copy is the benchmark's ceiling, and no result depends on it")
