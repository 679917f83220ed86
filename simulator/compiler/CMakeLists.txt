# shakedown-cc and what it reads. The build folder gets the same layout as an installed prefix, since the script finds
# everything relative to itself. All is in place once CMake has configured.
set(home share/shakedown/simulator)
set(parts clang.sh compile.sh options.sh prepare_ir.awk toolkit.sh)
get_filename_component(headers ../include ABSOLUTE)

configure_file(shakedown-cc ${CMAKE_BINARY_DIR}/bin/shakedown-cc COPYONLY)
foreach(part IN LISTS parts)
  configure_file(${part} ${CMAKE_BINARY_DIR}/${home}/${part} COPYONLY)
endforeach()
file(CREATE_LINK ${headers} ${CMAKE_BINARY_DIR}/${home}/include SYMBOLIC)

install(PROGRAMS shakedown-cc DESTINATION bin COMPONENT simulator)
install(FILES ${parts} DESTINATION ${home} COMPONENT simulator)
install(DIRECTORY ${headers} DESTINATION ${home} COMPONENT simulator)
install(TARGETS shakedown_simulator LIBRARY DESTINATION lib COMPONENT simulator)
