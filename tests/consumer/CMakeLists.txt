# Someone else's project. With -DSHAKEDOWN_GIT=URL it fetches Shakedown, and otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX CUDA)
enable_testing()

if(SHAKEDOWN_GIT)
  include(FetchContent)
  FetchContent_Declare(Shakedown GIT_REPOSITORY ${SHAKEDOWN_GIT} GIT_TAG ${SHAKEDOWN_TAG})
  FetchContent_MakeAvailable(Shakedown)
else()
  find_package(Shakedown 0.1 REQUIRED)
endif()

shakedown_add_sample(negate.cu NAME negate)
