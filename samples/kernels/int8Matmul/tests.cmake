# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(neighbors_scale "row_scale * column_scales.y" "row_scale * column_scales.x"
  FAILS_WITH "fragments: .* wrong")

try_arguments(one --rows 1 --columns 1 --depth 1)
try_arguments(deepest --rows 3 --columns 5 --depth 65536)
