# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(skips_nearest_tile "count_before(index, statuses)" "count_before(index - 1, statuses)"
  FAILS_WITH "one sweep: .* wrong")

try_sizes(keys 1 8192 8193)  # the last two are a whole tile, and one more
try_sizes(bits 1 9)          # nearly all keys then share their higher digits
try_arguments(with_its_peer --bench --keys 65537)  # a peer runs only under --bench
