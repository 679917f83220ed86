# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(scale_of_another_row "__half2float(tile.lower_scale)" "__half2float(tile.upper_scale)"
  FAILS_WITH "tensor cores: .* wrong")

try_sizes(rows 1 16 4099)
try_sizes(groups 1 16 113)
