# shakedown-cc and what it reads. The build folder gets the same layout as an installed prefix, since the script finds
# everything relative to itself. All is in place once CMake has configured.
set(home share/shakedown/simulator)
set(parts check_ptx.awk clang.sh compile.sh options.sh prepare_ir.awk toolkit.sh
  toolchain.cmake modules/FindCUDAToolkit.cmake modules/Compiler/Shakedown-CUDA.cmake)
get_filename_component(headers ../include ABSOLUTE)

configure_file(shakedown-cc ${CMAKE_BINARY_DIR}/bin/shakedown-cc COPYONLY)
foreach(part IN LISTS parts)
  configure_file(${part} ${CMAKE_BINARY_DIR}/${home}/${part} COPYONLY)
  if(NOT ${CMAKE_BINARY_DIR}/bin/shakedown-cc IS_NEWER_THAN ${CMAKE_BINARY_DIR}/${home}/${part})
    file(TOUCH ${CMAKE_BINARY_DIR}/bin/shakedown-cc)  # Objects depend on the script alone.
  endif()
  get_filename_component(folder ${home}/${part} DIRECTORY)
  install(FILES ${part} DESTINATION ${folder} COMPONENT simulator)
endforeach()
file(CREATE_LINK ${headers} ${CMAKE_BINARY_DIR}/${home}/include SYMBOLIC)

install(PROGRAMS shakedown-cc DESTINATION bin COMPONENT simulator)
install(DIRECTORY ${headers} DESTINATION ${home} COMPONENT simulator)
install(TARGETS shakedown_simulator LIBRARY DESTINATION lib COMPONENT simulator)

include(Thrust.cmake)
shakedown_provide_thrust(${CMAKE_BINARY_DIR}/${home}/thrust)
if(SHAKEDOWN_SIMULATOR_HAS_THRUST)
  install(DIRECTORY ${CMAKE_BINARY_DIR}/${home}/thrust DESTINATION ${home} COMPONENT simulator)
endif()
