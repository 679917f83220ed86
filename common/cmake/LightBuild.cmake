# Decides whether this is a full build, or a light one, which has no CUDA toolkit. Sets shakedown_has_toolkit.
# A light build caches nothing of that decision, so the same folder takes up a toolkit that is installed later.

# Sets CMAKE_CUDA_COMPILER if there is any sign of an nvcc. One that is broken must stop the build, and not lighten it.
function(shakedown_find_nvcc)
  if(CMAKE_CUDA_COMPILER)
    return()
  endif()
  if(NOT "$ENV{CUDACXX}" STREQUAL "")
    get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ignored)
    if(NOT nvcc)
      message(FATAL_ERROR "CUDACXX is '$ENV{CUDACXX}', and there is no such program.")
    endif()
  else()
    # JetPack and NVIDIA's packages leave nvcc off PATH.
    file(GLOB versioned /usr/local/cuda-*)
    list(SORT versioned COMPARE NATURAL ORDER DESCENDING)
    set(where NO_CACHE PATH_SUFFIXES bin
      HINTS ${CUDAToolkit_ROOT} ${PROJECT_SOURCE_DIR}/.deps/cuda ${PROJECT_SOURCE_DIR}/.deps/cuda-wheels
      PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda ${versioned} /opt/cuda)
    find_program(nvcc nvcc ${where})
    find_file(nvcc nvcc ${where} NO_DEFAULT_PATH)  # one that has lost its execute bit
  endif()
  if(nvcc)
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler")
  endif()
endfunction()

function(shakedown_explain_light_build)
  set(cure "Run ./quickstart build, which installs a toolkit. Or install one yourself, and configure this folder again.")
  set(why "No CUDA toolkit (nvcc) was found")
  set(demands SHAKEDOWN_BUILD_SAMPLES SHAKEDOWN_BUILD_TESTS SHAKEDOWN_ALL_ARCHITECTURES)
  if(NOT SHAKEDOWN_USE_TOOLKIT)
    set(cure "Configure with -DSHAKEDOWN_USE_TOOLKIT=ON.")
    set(why "SHAKEDOWN_USE_TOOLKIT is OFF")
  elseif(PROJECT_IS_TOP_LEVEL)  # In another project, these are for its own code.
    list(APPEND demands CMAKE_CUDA_ARCHITECTURES CUDAToolkit_ROOT)
  endif()
  foreach(demand IN LISTS demands)
    if(${demand})
      message(FATAL_ERROR "${why}, and ${demand}=${${demand}} needs a toolkit. ${cure} "
        "For the runner alone, configure with -U${demand}.")
    endif()
  endforeach()

  string(CONCAT notice "${why}, so this is a light build of Shakedown.\n"
    "  It has the runner, for scan, needs, report, boards, fleet and run --foreign.\n"
    "  It has no samples, no tests, no emulation (exec), and no trials for doctor. To get them:\n  ${cure}")
  if(SHAKEDOWN_BUILD_SIMULATED_SAMPLES)
    string(REPLACE "It has no samples," "Its samples run on the simulated GPU alone. It has" notice "${notice}")
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    message(STATUS "${notice}")
    return()
  endif()
  message(NOTICE "\n${notice}\n")
  # CTest counts finding no test as a success. It reads this file whichever tests are selected.
  file(WRITE ${PROJECT_BINARY_DIR}/no_tests.cmake "message(FATAL_ERROR [[There is nothing to test. ${notice}]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/no_tests.cmake)
endfunction()

if(SHAKEDOWN_USE_TOOLKIT)
  shakedown_find_nvcc()
endif()
if(SHAKEDOWN_USE_TOOLKIT AND CMAKE_CUDA_COMPILER)
  set(shakedown_has_toolkit ON)
else()
  set(shakedown_has_toolkit OFF)
  shakedown_explain_light_build()
endif()
