# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(key_without_options "key += option + '\\0'" "key += option.substr(0, 2)"
  FAILS_WITH "power of 3: .* wrong")

# As if NVRTC knew no architecture after sm_75.
build_variant(older_nvrtc "sd::nvrtc_architecture(gpu)" "75")
expect_runner_output(Lesson.ProgramCacheOnAGpuNewerThanNvrtc older_nvrtc "1 passed, 0 waived, 0 failed" run)
