# `cmake --install` and CPack. The runner looks for all else beside itself, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(home lib/shakedown)
get_property(samples GLOBAL PROPERTY shakedown_samples)
set_target_properties(shakedown PROPERTIES EXPORT_NAME runner)
set_target_properties(shakedown_core PROPERTIES EXPORT_NAME needs)

install(TARGETS shakedown shakedown_core EXPORT Shakedown DESTINATION ${home} INCLUDES DESTINATION include)
if(shakedown_has_toolkit)
  set_target_properties(shakedown_sample PROPERTIES EXPORT_NAME sample)
  install(TARGETS shakedown_sample EXPORT Shakedown DESTINATION ${home} INCLUDES DESTINATION include)
  install(TARGETS shakedown_preflight shakedown_trials shakedown_injected shakedown_redirector DESTINATION ${home}/helpers)
endif()
install(DIRECTORY runner/board/profiles/ DESTINATION ${home}/boards)
if(samples)
  install(TARGETS ${samples} DESTINATION ${home}/samples)
endif()
if(SHAKEDOWN_BUILD_SIMULATED_SAMPLES)  # They are optional, since `./quickstart build` leaves them out.
  get_property(simulated GLOBAL PROPERTY shakedown_simulated_samples)
  list(TRANSFORM simulated PREPEND simulated_)
  set_target_properties(${simulated} not_simulated shakedown_simulated_gpus PROPERTIES INSTALL_RPATH $ORIGIN/../..)
  install(TARGETS ${simulated} not_simulated DESTINATION ${home}/simulated OPTIONAL)
  install(TARGETS shakedown_simulated_gpus DESTINATION ${home}/helpers OPTIONAL)
  get_property(links GLOBAL PROPERTY shakedown_not_simulated_samples)
  list(TRANSFORM links PREPEND ${PROJECT_BINARY_DIR}/bin/simulated/)
  install(FILES ${links} DESTINATION ${home}/simulated OPTIONAL)
endif()
file(CREATE_LINK ../${home}/shakedown ${PROJECT_BINARY_DIR}/CMakeFiles/shakedown SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/shakedown DESTINATION bin)
install(DIRECTORY docs samples DESTINATION share/doc/shakedown PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/shakedown)

# For find_package(Shakedown): the headers that the docs show or the samples use, and what those include.
set(headers attention attributes bare_read capabilities capability catch2 channel check clock cluster_gather compare compat data description
  driver_calls facts gtest half_matrices handles late_binding library matrices metric_names needs nvjitlink_calls nvrtc_calls
  out_of_memory platform resources result row_teams run sample size_text statistics step timeline timing)
list(JOIN headers "|" headers)
install(DIRECTORY common/core/include/ common/sample/include/ DESTINATION include COMPONENT headers
  FILES_MATCHING REGEX "/(${headers})\\.(hpp|def)$")
install(EXPORT Shakedown NAMESPACE Shakedown:: FILE ShakedownTargets.cmake DESTINATION lib/cmake/Shakedown)
configure_file(${CMAKE_CURRENT_LIST_DIR}/ShakedownConfig.cmake.in CMakeFiles/ShakedownConfig.cmake @ONLY)
write_basic_package_version_file(CMakeFiles/ShakedownConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/ShakedownConfig.cmake ${PROJECT_BINARY_DIR}/CMakeFiles/ShakedownConfigVersion.cmake
  ${CMAKE_CURRENT_LIST_DIR}/AddSample.cmake ${CMAKE_CURRENT_LIST_DIR}/launch.sh DESTINATION lib/cmake/Shakedown)

if(NOT shakedown_has_toolkit)  # A light build makes no package, which could pass for the whole thing.
  return()
endif()

# For nvcc alone. With DLPack's header, the same line builds dlpackExchange too.
math(EXPR toolkit_version "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")
configure_file(${CMAKE_CURRENT_LIST_DIR}/shakedown.pc.in CMakeFiles/shakedown.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/shakedown.pc DESTINATION lib/pkgconfig)
if(TARGET shakedown::dlpack)
  install(FILES $<TARGET_PROPERTY:shakedown::dlpack,INTERFACE_INCLUDE_DIRECTORIES>/dlpack/dlpack.h DESTINATION ${home}/include/dlpack)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME shakedown-cuda${CUDAToolkit_VERSION_MAJOR})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
if(NOT CMAKE_CUDA_ARCHITECTURES STREQUAL shakedown_all_architectures)  # it must not pass for the whole thing
  string(REGEX REPLACE "-real|-virtual" "" only "${CMAKE_CUDA_ARCHITECTURES}")
  string(MAKE_C_IDENTIFIER "only_sm_${only}" only)
  string(APPEND CPACK_PACKAGE_FILE_NAME -${only})
endif()
# A library check that is built without its headers is waived for good, wherever the package is installed.
find_path(CUBLAS_INCLUDE_DIR cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
find_path(CUFFT_INCLUDE_DIR cufft.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
find_path(NVRTC_INCLUDE_DIR nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
find_path(NVJITLINK_INCLUDE_DIR nvJitLink.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
foreach(library cuBLAS cuFFT cuDNN NVRTC nvJitLink)
  string(TOUPPER ${library} upper)
  if(samples AND NOT ${upper}_INCLUDE_DIR)
    string(APPEND CPACK_PACKAGE_FILE_NAME -no_${library})
    list(APPEND CPACK_SHAKEDOWN_MISSING_HEADERS ${library})
  endif()
endforeach()
set(CPACK_PACKAGE_CONTACT "The Shakedown project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.35), libstdc++6 (>= 12)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libarchive13, libelf1")  # for `shakedown scan`, which loads them on first use
set(CPACK_DEBIAN_PACKAGE_PROVIDES shakedown)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS shakedown)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CheckGlibc.cmake ${CMAKE_CURRENT_LIST_DIR}/CheckLibraries.cmake)
include(CPack)
