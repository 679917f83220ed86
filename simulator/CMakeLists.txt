# The simulated GPU. It needs no other part of Shakedown and no library, so it also builds alone: cmake -S simulator
cmake_minimum_required(VERSION 3.22)
project(ShakedownSimulator LANGUAGES CXX)

# Each layer is compiled as one file, and optimized in every kind of build, since it runs every kernel.
function(shakedown_simulator_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(simulator_${name} OBJECT ${sources})
  target_include_directories(simulator_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(simulator_${name} PUBLIC cxx_std_17)
  target_compile_options(simulator_${name} PRIVATE -Wall -Wextra -ffp-contract=off -fno-strict-aliasing ${ARGN}
    $<$<BOOL:${SHAKEDOWN_WARNINGS_AS_ERRORS}>:-Werror>)
  set_target_properties(simulator_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(shakedown_simulator PRIVATE simulator_${name})
endfunction()

add_library(shakedown_simulator SHARED)
set_target_properties(shakedown_simulator PROPERTIES LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_link_libraries(shakedown_simulator PRIVATE ${CMAKE_DL_LIBS})

shakedown_simulator_layer(scalar -O3 -fno-math-errno -fno-trapping-math)
shakedown_simulator_layer(engine -O3)
shakedown_simulator_layer(checks -O2)
shakedown_simulator_layer(runtime -O1)
shakedown_simulator_layer(decoder -O1)
shakedown_simulator_layer(ptx -O1)
shakedown_simulator_layer(machine -O1)
shakedown_simulator_layer(support -O1)

add_subdirectory(compiler)
