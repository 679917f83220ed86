# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(not_atomic "atomicAdd_system(counter, 1)" "(*counter)++"
  RACE FAILS_WITH "given once: .* wrong")

try_sizes(draws 1)
try_large(25 --draws 1073741827)  # the CPU and the GPU each draw this many
