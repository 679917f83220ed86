# Tests that need a GPU. Without one they are skipped, like the samples.

option(SHAKEDOWN_BUILD_BROKEN_SAMPLES "Also build each sample with a fault, for the tests" ON)

# Where there is no GPU there are many architectures, and PTX alone compiles several times faster.
list(LENGTH CMAKE_CUDA_ARCHITECTURES architecture_count)
if(architecture_count GREATER 3 AND NOT shakedown_gpus)
  set(SHAKEDOWN_BUILD_BROKEN_SAMPLES OFF)
  string(REGEX MATCH "[0-9]+" oldest "${CMAKE_CUDA_ARCHITECTURES}")
  set(CMAKE_CUDA_ARCHITECTURES ${oldest}-virtual)
endif()

# A test that passes if the program's verdict matches `pattern`.
function(expect_failure name pattern)
  shakedown_add_gpu_test(${name} must_fail ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "FAILED: [^\n]*${pattern}")
endfunction()

include(broken_samples.cmake)

shakedown_add_sample_program(badLessons tests bad_lessons.cu)
expect_failure(Harness.NothingCompared "compared no values" badLessons --lesson 1)
expect_failure(Harness.UncheckedLaunch "cudaGetLastError.*cudaErrorInvalid" badLessons --lesson 2)
expect_failure(Harness.FaultAfterTheCheck "cudaErrorIllegalAddress" badLessons --lesson 3)
expect_failure(Harness.ErrorInADestructor "cudaFree.memory. at handles.hpp:[0-9]+ gave" badLessons --lesson 4)
expect_failure(Harness.SwallowedError "cudaSetDevice.-1. at bad_lessons.cu:[0-9]+ gave" badLessons --lesson 5)
expect_failure(Harness.SwallowedMismatch "it is 1, expected 2" badLessons --lesson 6)
expect_failure(Harness.ErrorThatDidNotCome "should have given" badLessons --lesson 7)

function(try_sizes sample option)
  foreach(size IN LISTS ARGN)
    shakedown_add_gpu_test(Size.${sample}.${option}.${size} size ${sample} --${option} ${size})
  endforeach()
endfunction()

try_sizes(vectorAdd elements 1 257)
try_sizes(streamingCopyComputeOverlap elements 1 8193)
try_sizes(streamingCopyComputeOverlap chunks 1 7 4096)
try_sizes(pinnedCopyOverlap elements 1 262144 1310721)
try_sizes(pinnedCopyOverlap slot-elements 1009)
try_sizes(graphMemcpyNodes copies 1 17)
try_sizes(dlpackExchange rows 1)
try_sizes(managedAllocation elements 1)
foreach(sample managedPrefetch streamOrderedAllocation hostMemoryPool managedMemoryPool ipcMemoryPool graphMemoryNodes
    graphCaptureUpdate peerAccess zeroCopyMapped)
  try_sizes(${sample} elements 1)
endforeach()
try_sizes(hostMemoryPool elements 8388608)  # exactly two of a pool's blocks

find_program(SHAKEDOWN_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
include(emulation.cmake)

shakedown_add_gtest(gpu bring_up_test.cpp out_of_memory_test.cpp PROPERTIES RUN_SERIAL ON)
target_link_libraries(gpu_tests PRIVATE CUDA::cudart_static)
target_compile_definitions(gpu_tests PRIVATE DRIVER_STUB="${SHAKEDOWN_DRIVER_STUB}")

shakedown_add_gpu_test(Runner.RunsEverySample runner
  bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh $<TARGET_FILE:vectorAdd>
  $<TARGET_FILE:shakedown> --require-gpu --preflight --jobs 4)
set_tests_properties(Runner.RunsEverySample PROPERTIES RUN_SERIAL ON TIMEOUT 600)

# ctest -C Sanitize -L memcheck
file(GLOB sample_folders ${PROJECT_SOURCE_DIR}/samples/*/*/CMakeLists.txt)
list(TRANSFORM sample_folders REPLACE ".*/([^/]+)/CMakeLists.txt" "\\1" OUTPUT_VARIABLE samples)
set(provoke_errors cappedMemoryPool graphCaptureUpdate virtualMemoryGrow)  # and check those errors themselves
foreach(sample IN LISTS samples)
  set(options --error-exitcode 1 --leak-check full)
  if(sample IN_LIST provoke_errors)
    list(APPEND options --report-api-errors no)
  endif()
  shakedown_add_gpu_test(Memcheck.${sample} memcheck
    bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh $<TARGET_FILE:${sample}>
    ${SHAKEDOWN_SANITIZER} ${options} $<TARGET_FILE:${sample}>
    CONFIGURATIONS Sanitize)
endforeach()
