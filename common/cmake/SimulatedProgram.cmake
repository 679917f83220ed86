# Building with shakedown-cc. CMake's CUDA language is left to nvcc, so that one build can hold both kinds of program.
include_guard(GLOBAL)

# _shakedown_simulated_objects(VARIABLE FOLDER SOURCES FILE... [OPTIONS FLAG...]): compiles into FOLDER, and lists the objects.
function(_shakedown_simulated_objects variable folder)
  cmake_parse_arguments(PARSE_ARGV 2 compile "" "" "SOURCES;OPTIONS")
  set(compiler ${CMAKE_BINARY_DIR}/bin/shakedown-cc)
  file(GLOB compiler_parts LIST_DIRECTORIES false ${CMAKE_BINARY_DIR}/share/shakedown/simulator/*.*)
  file(MAKE_DIRECTORY ${folder})
  set(objects)
  foreach(source IN LISTS compile_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME file)
    set(object ${folder}/${file}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${compiler} ${compile_OPTIONS} -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${compiler} ${compiler_parts} DEPFILE ${object}.d
      COMMENT "Compiling ${file} for the simulator" VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(${variable} ${objects} PARENT_SCOPE)
endfunction()

# shakedown_simulated_program(TARGET OUTPUT FILE SOURCES FILE... [OPTIONS FLAG...] [LIBRARIES TARGET...])
# OPTIONS go to each compilation and to the link. The target's property SIMULATED_FILE names the program.
function(shakedown_simulated_program target)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "OUTPUT" "SOURCES;OPTIONS;LIBRARIES")
  _shakedown_simulated_objects(objects ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir
    SOURCES ${program_SOURCES} OPTIONS ${program_OPTIONS})
  list(TRANSFORM program_LIBRARIES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraries)
  cmake_path(GET program_OUTPUT PARENT_PATH folder)
  cmake_path(GET program_OUTPUT FILENAME name)
  add_custom_command(OUTPUT ${program_OUTPUT}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_BINARY_DIR}/bin/shakedown-cc ${program_OPTIONS} ${objects} ${libraries} -o ${program_OUTPUT}
    DEPENDS ${objects} ${program_LIBRARIES} COMMENT "Linking ${name} for the simulator" VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${program_OUTPUT})
  add_dependencies(${target} shakedown_simulator)
  set_target_properties(${target} PROPERTIES SIMULATED_FILE ${program_OUTPUT})
endfunction()
