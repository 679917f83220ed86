# Each folder of the runner is a layer: a library that may include its own headers, and those of the layers that it names.

# Makes the target shakedown_FOLDER_includes, which fails if a file in FOLDER includes a folder that is not listed.
function(shakedown_check_includes folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.?pp ${folder}/*.cu)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  list(JOIN ARGN " " allowed)
  add_custom_command(OUTPUT ${folder}.checked DEPENDS ${files} ${script} VERBATIM COMMENT "Checking the includes of ${folder}"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} "-DALLOWED=${allowed}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.checked)
  add_custom_target(shakedown_${folder}_includes DEPENDS ${folder}.checked)
endfunction()

# shakedown_add_layer(FOLDER [OPTIMIZED] [USES FOLDER...]): makes the library shakedown_FOLDER, without the entry points.
# Most layers only wait for children and write reports, so unless OPTIMIZED they get -O1, which compiles much faster.
function(shakedown_add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer OPTIMIZED "" USES)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|entry).cpp$")
  add_library(shakedown_${folder} STATIC ${sources})
  _shakedown_configure_target(shakedown_${folder})
  set_target_properties(shakedown_${folder} PROPERTIES UNITY_BUILD ${SHAKEDOWN_UNITY_BUILD})
  if(NOT layer_OPTIMIZED)
    target_compile_options(shakedown_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  shakedown_hurry_for_a_first_run(shakedown_${folder})
  target_include_directories(shakedown_${folder} PUBLIC .)
  list(TRANSFORM layer_USES PREPEND shakedown_ OUTPUT_VARIABLE libraries)
  target_link_libraries(shakedown_${folder} PUBLIC ${libraries} shakedown_core shakedown_text)

  shakedown_check_includes(${folder} ${layer_USES})
  add_dependencies(shakedown_${folder} shakedown_${folder}_includes)
endfunction()
