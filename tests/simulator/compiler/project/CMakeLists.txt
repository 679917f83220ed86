# A project as a user would write it for nvcc.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 75 90)
project(Users LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

add_library(kernels SHARED kernels.cu)
target_compile_features(kernels PRIVATE cuda_std_14)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(program main.cc)
target_link_libraries(program PRIVATE kernels CUDA::cudart)
