# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(missing_function "\"__device__ unsigned user_step" "\"__device__ unsigned other"
  FAILS_WITH "nvJitLinkResult")

try_sizes(elements 1)
try_large(25 --elements 2147483659)

# As if NVRTC knew no architecture after sm_75.
build_variant(older_nvrtc "sd::nvrtc_architecture(gpu)" "75")
expect_runner_output(Lesson.JitLtoLinkingOnAGpuNewerThanNvrtc older_nvrtc "1 passed, 0 waived, 0 failed" run)
