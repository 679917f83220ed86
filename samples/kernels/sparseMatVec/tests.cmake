# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(carry_overwrites "atomicAdd(" "atomicExch("
  FAILS_WITH "equal tiles: .* wrong")

try_sizes(nonzeros 1 2049)
try_arguments(with_its_peer --bench --nonzeros 200003 --matrix 2)  # a peer runs only under --bench
