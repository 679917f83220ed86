# Emulation, the audit and fault injection. They need CUPTI as well as a GPU.

add_library(plain_program_code OBJECT plain_program.cu)
shakedown_configure_target(plain_program_code)
add_executable(plain_program $<TARGET_OBJECTS:plain_program_code>)
add_executable(plain_program_shared $<TARGET_OBJECTS:plain_program_code>)
add_executable(managed_variable managed_variable.cu)
foreach(program plain_program plain_program_shared managed_variable)
  shakedown_configure_target(${program})
endforeach()
set_target_properties(plain_program plain_program_shared PROPERTIES LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
target_link_libraries(plain_program PRIVATE CUDA::cudart_static)
target_link_libraries(plain_program_shared PRIVATE CUDA::cudart)

shakedown_add_gtest(gpu_emulation emulation_test.cpp PROPERTIES TIMEOUT 600)
add_dependencies(gpu_emulation_tests plain_program plain_program_shared managed_variable)
target_compile_definitions(gpu_emulation_tests PRIVATE
  PLAIN_PROGRAM="$<TARGET_FILE:plain_program>"
  PLAIN_PROGRAM_SHARED="$<TARGET_FILE:plain_program_shared>"
  MANAGED_VARIABLE="$<TARGET_FILE:managed_variable>"
  SANITIZER="${SHAKEDOWN_SANITIZER}")

if(NOT CUDA_cupti_LIBRARY)
  return()
endif()

# A test of the runner, skipped where SAMPLE is waived.
function(add_runner_test name sample)
  shakedown_add_gpu_test(${name} audit bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh $<TARGET_FILE:${sample}>
    $<TARGET_FILE:shakedown> ${ARGN} --device 0)
endfunction()

# Each sample's needs are exact, and each fault ends in FAILED. The exemptions are copies that no result depends on.
add_runner_test(Audit.EverySampleIsExactAndNoticesEveryFault vectorAdd audit --faults --jobs 8
  --exempt "managedPrefetch (drop cuMemcpyHtoDAsync)"  # its ceiling
  --exempt "launchConfigTuning (drop cuMemcpyDtoDAsync)" --exempt "transpose (drop cuMemcpyDtoDAsync)"  # the same
  --exempt "asyncSharedCopy (drop cuMemcpyDtoDAsync)" --exempt "threadBlockCluster (drop cuMemcpyDtoDAsync)"
  --exempt "tmaTensorMap (drop cuMemcpyDtoDAsync)"
  --exempt "textureSurface (drop cuMemcpy3D)")  # the poison
set_tests_properties(Audit.EverySampleIsExactAndNoticesEveryFault PROPERTIES RUN_SERIAL ON TIMEOUT 3600
  ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=1)  # hundreds of contexts start in a third of the time

set(overlap streamingCopyComputeOverlap)
build_broken(${overlap} need_deleted ${overlap}.cu ".needs(sd::Capability::host_memory_pools)" "")
build_broken(vectorAdd needless_need vectorAdd.cu ".option(elements)" ".option(elements).needs(sd::Capability::managed_memory)")
build_broken(managedAllocation no_attach managedAllocation.cu "cudaMemAttachSingle" "cudaMemAttachGlobal")
build_broken(vectorAdd unchecked_free vectorAdd.cu "  run.expect_equal" "  cudaFree(nullptr); cudaGetLastError(); run.expect_equal")

# expect_output(NAME SAMPLE FAULT PATTERN COMMAND...): the runner, on that broken sample, prints PATTERN.
function(expect_output name sample fault pattern)
  if(TARGET ${sample}_${fault})
    add_runner_test(${name} ${sample} ${ARGN} --samples-dir $<TARGET_FILE_DIR:${sample}_${fault}>)
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endif()
endfunction()

expect_output(Emulated.ADeletedNeedFailsAsOnTheBoard ${overlap} need_deleted
  "FAILED: cuda_error.*cudaMemcpyAsync.*cudaErrorInvalidValue.*for want of host_memory_pools" run --as jetson-agx-orin)
expect_output(Audit.NamesADeletedNeed ${overlap} need_deleted
  "FAILED: inexact_needs.*it uses host_memory_pools .in cuMemPoolCreate. and doesn't declare it" audit)
expect_output(Audit.NamesANeedlessNeed vectorAdd needless_need "it declares managed_memory and never uses it" audit)
expect_output(Audit.SeesAHostAccessThatNeedsConcurrency managedAllocation no_attach
  "it uses concurrent_managed_access .in a host access" audit)
expect_output(Audit.NamesASwallowedError vectorAdd unchecked_free
  "1 FAILED: missed_fault.*.fail cudaFree.: in spite of the fault, it ended with PASSED" audit --faults --jobs 4)
