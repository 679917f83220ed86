# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(wrong_kernel "values[i] *= values[i]" "values[i] += values[i]"
  FAILS_WITH "values are wrong")

try_sizes(elements 1)

# If the memory is not attached to one stream, the host's access needs a capability that the sample doesn't declare.
build_variant(no_attach "cudaMemAttachSingle" "cudaMemAttachGlobal")
expect_runner_output(Audit.SeesAHostAccessThatNeedsConcurrency no_attach
  "it uses concurrent_managed_access .in a host access" audit)
