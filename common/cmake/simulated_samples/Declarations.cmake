# A sample that needs what is not simulated may not even compile for the simulator. So only its declaration is taken
# from its source, and the harness waives it by those needs.

set(table ${PROJECT_SOURCE_DIR}/common/core/src/not_simulated.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} left_out REGEX "^SHAKEDOWN_NOT_SIMULATED")
list(TRANSFORM left_out REPLACE "^[A-Z_]+\\(([a-z_]+),.*" "\\1")
list(JOIN left_out "|" left_out)
# The simulated GPU has compute capability 8.0.
set(unmet_need "Capability::(${left_out})[,)]|compute_capability\\((8, [1-9]|9,|[1-9][0-9],)")

# Sets `out` to the sample's declaration, as an element of a C++ map, or to nothing if the simulator can run the sample.
function(declaration_if_not_simulated out folder)
  cmake_path(GET folder FILENAME name)
  cmake_path(GET folder PARENT_PATH topic)
  cmake_path(GET topic FILENAME topic)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.cu)
  file(READ ${folder}/${name}.cu source)
  string(REGEX MATCHALL "\\.needs\\(sd::[A-Za-z_:]+(\\([^()]*\\))?\\)|\\.otherwise\\(\"[A-Za-z0-9]+\"\\)" calls "${source}")
  list(JOIN calls "" calls)
  set(${out} "" PARENT_SCOPE)
  if(NOT calls MATCHES "${unmet_need}")
    return()
  endif()
  string(REGEX REPLACE "sd::built_with\\(([^,]*),[^)]*\\)" "\\1" calls "${calls}")
  string(REGEX MATCH "sd::Sample\\(\"[^\"]*\"" summary "${source}")
  set(${out} "      {\"${name}\", ${summary}, \"${name}\", \"${topic}\")${calls}},\n" PARENT_SCOPE)
endfunction()

# link_to_not_simulated(FOLDER NAME...): the links appear when their program is built.
function(link_to_not_simulated folder)
  foreach(name IN LISTS ARGN)
    add_custom_command(TARGET not_simulated POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -E create_symlink .not_simulated ${folder}/${name})
  endforeach()
endfunction()
