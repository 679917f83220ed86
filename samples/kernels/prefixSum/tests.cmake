# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(tiles_apart "before_tile = before;" "before_tile = 0;"
  FAILS_WITH "look back: .* wrong")

try_sizes(elements 1)
try_arguments(with_its_peer --bench --elements 65537)  # a peer runs only under --bench
try_large(25 --elements 2147483659)
