# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(wrong_pitch "from.ptr, from.pitch" "from.ptr, size.width"
  FAILS_WITH "2D, rebuilt: .* wrong")

try_sizes(copies 1 17)
