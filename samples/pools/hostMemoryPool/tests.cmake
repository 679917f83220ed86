# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(no_grant "CUDA_CHECK(cudaMemPoolSetAccess(pool, &grant, 1));" "(void)grant;"
  FAILS_WITH "after the grant it is open")

try_sizes(elements 1)
try_sizes(elements 8388608)  # exactly two of a pool's blocks
