# Each folder is a library of all its sources.
function(shakedown_add_runner_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(shakedown_${name} STATIC ${sources})
  shakedown_configure_target(shakedown_${name})
  target_include_directories(shakedown_${name} PUBLIC ${name})
  target_link_libraries(shakedown_${name} PUBLIC ${ARGN})
endfunction()

shakedown_add_runner_library(process shakedown_core)
shakedown_add_runner_library(boards shakedown_core shakedown_text)
shakedown_add_runner_library(emulation shakedown_process shakedown_text)
target_include_directories(shakedown_emulation SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})  # for types alone
set_source_files_properties(emulation/signature.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # its names are too plain
shakedown_add_runner_library(engine shakedown_boards shakedown_emulation)
target_compile_definitions(shakedown_engine PUBLIC SHAKEDOWN_VERSION="${PROJECT_VERSION}")
shakedown_add_runner_library(formats shakedown_engine)
shakedown_add_runner_library(doctor shakedown_formats)
shakedown_add_runner_library(fleet shakedown_formats)

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(shakedown ${commands})
shakedown_configure_target(shakedown)
target_link_libraries(shakedown PRIVATE shakedown_doctor shakedown_fleet)
file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*/*/CMakeLists.txt)
list(TRANSFORM samples REPLACE ".*/([^/]+)/CMakeLists.txt" "\\1")
list(JOIN samples " " samples)
set_source_files_properties(commands/run.cpp PROPERTIES COMPILE_DEFINITIONS SHAKEDOWN_SAMPLES="${samples}")
set_target_properties(shakedown PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(shakedown_programs shakedown)
add_executable(Shakedown::runner ALIAS shakedown)

file(GLOB_RECURSE profiles CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/boards/profiles boards/profiles/*.json)
foreach(profile IN LISTS profiles)
  configure_file(boards/profiles/${profile} ${PROJECT_BINARY_DIR}/bin/boards/${profile} COPYONLY)
endforeach()

# Helpers do the CUDA work that the runner's own process must not.
function(shakedown_add_helper name)
  shakedown_add_sample_program(shakedown_${name} helpers ${ARGN})
  set_target_properties(shakedown_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/helpers)
  add_dependencies(shakedown shakedown_${name})
endfunction()
shakedown_add_helper(preflight helpers/preflight.cpp)
shakedown_add_helper(trials helpers/trials.cu helpers/trials_with_a_child.cpp)

# The driver loads this into other people's programs, so it exports one name, and can't clash with their fmt or JSON.
add_library(shakedown_inject MODULE inject/entry.cpp)
shakedown_configure_target(shakedown_inject)
target_link_libraries(shakedown_inject PRIVATE shakedown_emulation)
target_link_options(shakedown_inject PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(shakedown_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/helpers)
add_dependencies(shakedown shakedown_inject)
