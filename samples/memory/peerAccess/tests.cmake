# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(last_element "if (i < count) to[i]" "if (i + 1 < count) to[i]"
  FAILS_WITH "1 of .* wrong")

try_sizes(elements 1)
