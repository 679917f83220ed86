# One table of instructions, for the simulated GPU and for a real one.
set(table main.cu matrix.cu row_results.cu warp.cu formats.cpp row_expectations.cpp rows.cpp)

if(COMMAND shakedown_simulated_test)
  shakedown_simulated_test(NAME instructions SOURCES ${table})
  if(TARGET GTest::gmock_main)
    shakedown_simulated_test(NAME scalar GTEST SOURCES scalar_test.cpp)
  endif()
endif()

if(TARGET Shakedown::sample)
  add_executable(instructions_on_gpu ${table})
  _shakedown_configure_target(instructions_on_gpu)
  target_link_libraries(instructions_on_gpu PRIVATE CUDA::toolkit)
  target_compile_options(instructions_on_gpu PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  # Each architecture from 8.0 on takes ten seconds to build. In a build for many, newer GPUs run the PTX for 8.0.
  if("80-real" IN_LIST CMAKE_CUDA_ARCHITECTURES)
    set_target_properties(instructions_on_gpu PROPERTIES CUDA_ARCHITECTURES "75-real;80")
  endif()
  _shakedown_add_gpu_test(instructions.on_gpu simulator instructions_on_gpu)
endif()
