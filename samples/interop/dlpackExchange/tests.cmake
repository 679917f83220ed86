# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(no_wait "CUDA_CHECK(cudaStreamWaitEvent(consumer_stream, filled));" ""
  FILE producer.cu RACE FAILS_WITH "values are wrong")

try_sizes(rows 1)
