# Two faults of a toolkit that CMake would otherwise pass in silence, or bury in pages of compiler output.

# In the wheels of CUDA 13.0, nvcc links from lib64/ and the libraries are in lib/.
function(shakedown_check_wheel_layout nvcc)
  file(REAL_PATH ${nvcc} nvcc)
  if(NOT nvcc MATCHES "^(.*/nvidia/cu[0-9]+)/bin/nvcc$")
    return()
  endif()
  set(toolkit ${CMAKE_MATCH_1})
  file(STRINGS ${nvcc}.profile links_from_lib64 REGEX "^LIBRARIES.*_TARGET_SIZE_")
  if(links_from_lib64 AND NOT EXISTS ${toolkit}/lib64)
    message(FATAL_ERROR "This nvcc is from NVIDIA's wheels, which lack the lib64 folder that it links from, so it would take "
      "another toolkit's runtime or find none. Add the folder:\n  ln -s lib '${toolkit}/lib64'")
  endif()
endfunction()

# glibc 2.41 added cospi and sinpi, and 2.42 added rsqrt. The toolkits before them declare those functions differently.
function(shakedown_check_glibc_headers nvcc)
  if(NOT DEFINED CMAKE_CUDA_FLAGS)
    set(CMAKE_CUDA_FLAGS "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS_INIT}")
  endif()
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")  # they may hold the user's own remedy
  if(DEFINED ENV{CUDAHOSTCXX})
    list(APPEND flags -ccbin $ENV{CUDAHOSTCXX})
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(source ${CMAKE_BINARY_DIR}/CMakeFiles/math_headers.cu)
  file(WRITE ${source} "#include <math.h>\n")
  execute_process(COMMAND ${nvcc} ${flags} -c ${source} -o ${source}.o OUTPUT_VARIABLE errors ERROR_VARIABLE errors)
  if(errors MATCHES "bits/mathcalls[^\n]*error: exception[^\"]*\"([a-z0-9]+)\"")
    message(FATAL_ERROR "This machine's glibc is newer than the toolkit of ${nvcc}, and the two declare ${CMAKE_MATCH_1}() "
      "differently, so use a newer toolkit (set CUDACXX to its nvcc) or build in a container with an older glibc.")
  endif()
endfunction()
