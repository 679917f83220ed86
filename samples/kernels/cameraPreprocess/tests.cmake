# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(corners_for_centers "(output + 0.5F) * step - 0.5F" "output * step"
  FAILS_WITH "three kernels: .* wrong")

try_arguments(one --frames 1 --width 1 --height 1 --side 1)
try_arguments(enlarged --frames 3 --width 37 --height 21 --side 131)

exempt_from_audit("drop cuMemcpyDtoDAsync" BECAUSE "that copy is the benchmark's ceiling, and no result depends on it")
