# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(no_update "CUDA_CHECK(cudaGraphExecUpdate(exec, diamond.capture(8, 0.5f), &update));" ""
  FAILS_WITH "updated with new factors: .* wrong")

try_sizes(elements 1)

provokes_api_errors(BECAUSE "it updates a graph with one of another shape, and checks that CUDA refuses")
