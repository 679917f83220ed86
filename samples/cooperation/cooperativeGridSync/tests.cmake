# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(no_barrier "grid.sync();" "if (grid.is_valid()) __syncthreads();"
  RACE FAILS_WITH "one launch: .* wrong")

try_sizes(elements 1)
try_sizes(steps 1)
try_large(25 --elements 2147483659 --steps 1)
