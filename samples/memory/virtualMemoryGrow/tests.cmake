# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(pages_reversed "map(pages_[i], start()" "map(pages_[pages_.size() - 1 - i], start()"
  FAILS_WITH "at a new address: .* wrong")

provokes_api_errors(BECAUSE "it tells a cudaMalloc pointer by the error that cuMemRetainAllocationHandle gives")
