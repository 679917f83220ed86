add_library(shakedown_core STATIC
  core/src/capability.cpp
  core/src/command_line.cpp
  core/src/driver.cpp
  core/src/facts.cpp
  core/src/json.cpp
  core/src/library.cpp
  core/src/number.cpp
  core/src/out_of_memory.cpp
  core/src/output_file.cpp
  core/src/platform.cpp
  core/src/result.cpp
  core/src/suggest.cpp
  core/src/text.cpp
  core/src/verdict.cpp)
shakedown_configure_target(shakedown_core)
target_include_directories(shakedown_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/core/include>)
target_link_libraries(shakedown_core PRIVATE $<BUILD_INTERFACE:shakedown_text> $<BUILD_INTERFACE:cxxopts::cxxopts> ${CMAKE_DL_LIBS})
set_source_files_properties(core/src/command_line.cpp PROPERTIES COMPILE_DEFINITIONS CXXOPTS_NO_REGEX)
math(EXPR toolkit_version "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")
target_compile_definitions(shakedown_core
  PUBLIC SHAKEDOWN_TOOLKIT_VERSION=${toolkit_version}
  PRIVATE SHAKEDOWN_TOOLKIT_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")

add_library(shakedown_sample STATIC
  sample/src/arguments.cpp
  sample/src/check.cpp
  sample/src/compare.cpp
  sample/src/cublas_peer.cpp
  sample/src/data.cpp
  sample/src/driver_calls.cpp
  sample/src/matrices.cpp
  sample/src/memory_probe.cpp
  sample/src/nvjitlink_calls.cpp
  sample/src/nvrtc_calls.cpp
  sample/src/resources.cpp
  sample/src/run.cpp
  sample/src/sample.cpp
  sample/src/step.cpp
  sample/src/timeline.cpp
  sample/src/timing.cpp)
shakedown_configure_target(shakedown_sample)
set_target_properties(shakedown_sample PROPERTIES UNITY_BUILD OFF)  # a program takes only the bindings that it calls
target_include_directories(shakedown_sample PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/sample/include>)
target_link_libraries(shakedown_sample PUBLIC shakedown_core CUDA::cudart_static PRIVATE $<BUILD_INTERFACE:shakedown_text>)
add_library(Shakedown::sample ALIAS shakedown_sample)
