# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(short_copy "from, bytes, direction" "from, bytes - 4, direction"
  FAILS_WITH "there and back: .* wrong")

try_sizes(bytes 1 65537)
try_large(7 --bytes 2147483659)
