# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(not_reversed "piece[size - 1 - i]" "piece[i]"
  FAILS_WITH "values are wrong")

try_sizes(elements 1)
try_large(25 --elements 2147483659)

provokes_api_errors(BECAUSE "it launches a block that is too large, and checks that CUDA refuses")

# Each --mistake shows up where the lesson says that it does.
expect_sanitizer_finding(Lesson.MemcheckFindsTheOverrun memcheck
  "Invalid __global__ read of size 4.*errorsAndRaces.cu:[0-9]+" --elements 100 --mistake 2)
expect_sanitizer_finding(Lesson.RacecheckFindsTheRace racecheck
  "Race reported between.*errorsAndRaces.cu:[0-9]+" --elements 100 --mistake 3)
expect_failure(Lesson.AFaultIsSticky "cudaMalloc.innocent.*cudaErrorIllegalAddress" errorsAndRaces --mistake 4)
