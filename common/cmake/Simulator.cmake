# Decides whether to build the samples for the simulated GPU, and the simulator's tests. Both need clang and Thrust.
# The default is not cached, so the same folder takes up a clang that is installed later.

# shakedown-cc knows which clang will do, and looks for it only as it runs.
function(shakedown_find_clang out)
  execute_process(COMMAND bash -c [[fail() { exit 1; }; source "$0"; find_clang]]
    ${PROJECT_SOURCE_DIR}/simulator/compiler/clang.sh RESULT_VARIABLE status)
  string(COMPARE EQUAL "${status}" 0 found)
  set(${out} ${found} PARENT_SCOPE)
endfunction()

if(NOT DEFINED SHAKEDOWN_BUILD_SIMULATED_SAMPLES)
  set(SHAKEDOWN_BUILD_SIMULATED_SAMPLES OFF)
  if(SHAKEDOWN_BUILD_SIMULATOR AND SHAKEDOWN_BUILD_SAMPLES AND NOT CMAKE_CROSSCOMPILING)
    shakedown_find_clang(shakedown_has_clang)
    if(shakedown_has_clang AND SHAKEDOWN_SIMULATOR_HAS_THRUST)
      set(SHAKEDOWN_BUILD_SIMULATED_SAMPLES ON)
    else()
      message(NOTICE "The simulated samples and the simulator's tests are left out. They need clang 14 or later, and Thrust.")
    endif()
  endif()
elseif(SHAKEDOWN_BUILD_SIMULATED_SAMPLES AND NOT SHAKEDOWN_BUILD_SIMULATOR)
  message(FATAL_ERROR "SHAKEDOWN_BUILD_SIMULATED_SAMPLES needs SHAKEDOWN_BUILD_SIMULATOR.")
elseif(SHAKEDOWN_BUILD_SIMULATED_SAMPLES AND NOT SHAKEDOWN_SIMULATOR_HAS_THRUST)
  message(FATAL_ERROR "Some simulated samples need Thrust and CUB 1.17.2, which are not installed, and were not downloaded.")
endif()

# A build for the simulated samples alone is most often a newcomer's first command, and its runner only starts programs.
# So that runner is compiled in the way that takes the least time.
function(shakedown_hurry_for_a_first_run target)
  if(SHAKEDOWN_BUILD_SIMULATED_SAMPLES AND NOT shakedown_has_toolkit)
    target_compile_options(${target} PRIVATE -O0)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()
