# A project as a user would write it for nvcc.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 75 90)
project(Users LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

add_library(kernels OBJECT kernels.cu)
target_compile_features(kernels PRIVATE cuda_std_14)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON POSITION_INDEPENDENT_CODE ON)

add_library(shared_kernels SHARED $<TARGET_OBJECTS:kernels>)
add_executable(program main.cc)
target_link_libraries(program PRIVATE shared_kernels CUDA::cudart)

# This one gets the runtime without asking for it.
add_executable(mixed main.cc $<TARGET_OBJECTS:kernels>)
target_include_directories(mixed PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
