# The commands with which a sample's tests.cmake runs it at awkward sizes.
# Its default size is no multiple of a block either.

# try_arguments(NAME ARGUMENT...)
function(try_arguments name)
  _shakedown_add_gpu_test(Size.${sample}.${name} size ${sample} ${ARGN})
  if(name MATCHES "^one|[.]1$")  # The smallest sizes take the simulator no time.
    simulate_arguments(${name} ${ARGN})
  endif()
endfunction()

# try_sizes(OPTION SIZE...)
function(try_sizes option)
  foreach(size IN LISTS ARGN)
    try_arguments(${option}.${size} --${option} ${size})
  endforeach()
endfunction()

# try_large(GIBIBYTES ARGUMENT...): past 2^31 elements, where a 32-bit index overflows.
# It is skipped unless the host and the GPU each have that much memory. Run it with ctest -C Full -L large.
function(try_large gibibytes)
  _shakedown_add_gpu_test(Large.${sample} large bash ${CMAKE_CURRENT_SOURCE_DIR}/with_memory.sh ${gibibytes}
    $<TARGET_FILE:${sample}> ${ARGN} CONFIGURATIONS Full)
  set_tests_properties(Large.${sample} PROPERTIES TIMEOUT 1200)  # the host's reference takes minutes
endfunction()
