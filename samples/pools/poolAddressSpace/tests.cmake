# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(short_copy "out, scratch, in.bytes()" "out, scratch, in.bytes() - 4"
  FAILS_WITH "1 of .* wrong")

fails_under_address_limit(BECAUSE "it measures what the default pool and the graph pool reserve")
