# Makes shakedown-cc the CUDA compiler of a project, which needs no edit:
#   cmake --toolchain "$(shakedown-cc --print-toolchain-file)" -S . -B build
get_filename_component(SHAKEDOWN_SIMULATOR_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(SHAKEDOWN_SIMULATOR_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/include")
set(SHAKEDOWN_SIMULATOR_LIBRARY "${SHAKEDOWN_SIMULATOR_PREFIX}/lib/libshakedown_simulator.so")

# CMake's own detection of a CUDA compiler demands a toolkit, so this gives its results instead. CMake then reads
# modules/Compiler/Shakedown-CUDA.cmake for the rest.
set(CMAKE_CUDA_COMPILER "${SHAKEDOWN_SIMULATOR_PREFIX}/bin/shakedown-cc")
set(CMAKE_CUDA_COMPILER_ID Shakedown)
set(CMAKE_CUDA_COMPILER_VERSION 13.0.0)
set(CMAKE_CUDA_COMPILER_ID_RUN ON)
set(CMAKE_CUDA_COMPILER_FORCED ON)
set(CMAKE_CUDA_ARCHITECTURES_ALL 80)
set(CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR 80)
set(CMAKE_CUDA_ARCHITECTURES_NATIVE 80)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "shakedown-cc compiles for compute capability 8.0, whatever this says")

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")

# From CMake 3.24, this also holds in a project that overwrites CMAKE_MODULE_PATH.
if(CMAKE_FIND_PACKAGE_REDIRECTS_DIR)
  file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/CUDAToolkitConfig.cmake"
    "include([[${CMAKE_CURRENT_LIST_DIR}/modules/FindCUDAToolkit.cmake]])\n")
  file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/CUDAToolkitConfigVersion.cmake"
    "set(PACKAGE_VERSION 13.0.0)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
endif()
