# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(short_download "slot.device, bytes, cudaMemcpyDeviceToHost" "slot.device, bytes - 4, cudaMemcpyDeviceToHost"
  FAILS_WITH "values are wrong")
plant_bug(wrong_share "process(&in[first]," "process(&in[0],"
  FAILS_WITH "a ring a thread: .* wrong")

try_sizes(elements 1 5 262144 3145729)
try_sizes(slot-elements 1009)
