# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(last_element "if (i < count) out[i]" "if (i + 1 < count) out[i]"
  FAILS_WITH "1 of .* wrong")

try_sizes(elements 1)

fails_under_address_limit(BECAUSE "it teaches the device's default pool, which has no maxSize")
