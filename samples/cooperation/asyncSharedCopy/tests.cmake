# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(no_margin "i < tile_size + window &&" "i < tile_size &&"
  FAILS_WITH "fetch ahead: .* wrong")

try_sizes(elements 1)
try_large(25 --elements 2147483659)

exempt_from_audit("drop cuMemcpyDtoDAsync" BECAUSE "that copy is the benchmark's ceiling, and no result depends on it")
