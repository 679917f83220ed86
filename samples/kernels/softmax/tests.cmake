# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(total_not_rescaled "total * expf(largest_so_far - grown)" "total"
  FAILS_WITH "online: .* wrong")

# Each team, with rows that are not aligned. The last two need a cluster, and the longest rows don't fit in one.
try_sizes(columns 1 131 261 1029 2053 4096 4101 8197 16385 50257)
try_arguments(longest_rows --rows 3 --columns 1048575)
try_arguments(one_long_row_after_another --rows 2 --columns 45007)
try_large(40 --rows 524289 --columns 4097)

exempt_from_audit("drop cuMemcpyDtoDAsync" BECAUSE "that copy is the benchmark's ceiling, and no result depends on it")
