# A project that was written against version 0.1. It uses every installed header, exported target and CMake function.
cmake_minimum_required(VERSION 3.22)
project(ReleasedConsumer LANGUAGES CXX CUDA)
enable_testing()
find_package(Shakedown 0.1 REQUIRED)

# Compiles LIBRARY_headers.cpp once for each of its sections, so that each header must stand alone.
function(use_each_header library)
  add_executable(uses_${library} main.cpp)
  target_link_libraries(uses_${library} PRIVATE Shakedown::${library})
  file(STRINGS ${library}_headers.cpp sections REGEX "^#ifdef USE_")
  list(TRANSFORM sections REPLACE "#ifdef " "")
  foreach(section IN LISTS sections)
    add_library(${section} OBJECT ${library}_headers.cpp)
    target_compile_definitions(${section} PRIVATE ${section})
    target_link_libraries(${section} PRIVATE Shakedown::${library})
    target_link_libraries(uses_${library} PRIVATE ${section})
  endforeach()
endfunction()
use_each_header(core)
use_each_header(sample)

add_library(helper STATIC main.cpp)
target_compile_definitions(helper PRIVATE main=helper_main)
shakedown_configure_target(helper)

# Its name and topic come from the folders.
add_subdirectory(topic/byFolder)

set(lesson ${CMAKE_CURRENT_SOURCE_DIR}/topic/byFolder/lesson.cpp)
shakedown_add_sample(${lesson} NAME byName TOPIC named LIBRARIES helper TIMEOUT 30)
shakedown_add_sample_program(program named ${lesson})
shakedown_add_gpu_test(programWithOptions "mine;large" program --elements 9)

add_test(NAME runner COMMAND Shakedown::runner list --samples-dir ${PROJECT_BINARY_DIR}/bin/samples --json -)
set_tests_properties(runner PROPERTIES PASS_REGULAR_EXPRESSION "\"byFolder\".*\"topic\": \"topic\".*\"byName\".*\"topic\": \"named\"")
