# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(long_row_cut_short "row.sum_squares(kept * threads)" "0"
  FAILS_WITH "in registers: .* wrong")

try_sizes(columns 1 131 4099 8197 12294 50257 65536)
try_arguments(one_long_row_after_another --rows 2 --columns 45007)
try_large(40 --rows 524289 --columns 4100)

exempt_from_audit("drop cuMemcpyDtoDAsync" BECAUSE "that copy is the benchmark's ceiling, and no result depends on it")
