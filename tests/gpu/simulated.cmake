# Each sample on the simulated GPU, with its planted bugs. These tests need no GPU, and are never skipped.
get_property(simulated_samples GLOBAL PROPERTY shakedown_simulated_samples)

# add_simulated_test(NAME SEED COMMAND...). What the environment asks of real GPUs has no bearing on these tests.
function(add_simulated_test name seed)
  add_test(NAME Simulated.${name} COMMAND ${ARGN})
  set_tests_properties(Simulated.${name} PROPERTIES LABELS simulated TIMEOUT 120
    ENVIRONMENT "SHAKEDOWN_SIM_SEED=${seed};SHAKEDOWN_SIM_GPUS=2"
    ENVIRONMENT_MODIFICATION "SHAKEDOWN_REQUIRE_GPU=unset:;SHAKEDOWN_AS=unset:")
endfunction()

# The simulator's seed changes the order of blocks and warps, and the sample's changes its inputs.
function(simulate_sample)
  if(sample IN_LIST simulated_samples)
    foreach(seed 1 2 3)
      add_simulated_test(${sample}.seed${seed} ${seed} simulated_${sample} --seed ${seed})
    endforeach()
  endif()
endfunction()

function(simulate_arguments name)
  if(sample IN_LIST simulated_samples)
    add_simulated_test(Size.${sample}.${name} 0 simulated_${sample} ${ARGN})
  endif()
endfunction()

# Only the changed copy of FILE is compiled. Either the sample's own check or the simulator must stop the program.
function(simulate_planted_bug change file copy pattern)
  set(target simulated_${sample}_${change})
  get_target_property(folder ${sample} SOURCE_DIR)
  get_target_property(objects simulated_${sample} SAMPLE_OBJECTS)
  list(FILTER objects EXCLUDE REGEX "/${file}.o$")
  set_source_files_properties(${objects} PROPERTIES GENERATED ON)
  shakedown_compile_simulated(changed_object ${target} ${folder} ${copy})
  shakedown_link_simulated(${target} ${sample} ${CMAKE_CURRENT_BINARY_DIR}/broken/${target} ${changed_object} ${objects})
  if(objects)
    add_dependencies(${target} simulated_${sample})
  endif()
  add_simulated_test(Broken.${sample}.${change} 0 ${target})
  set_tests_properties(Simulated.Broken.${sample}.${change} PROPERTIES
    PASS_REGULAR_EXPRESSION "FAILED: [^\n]*${pattern}|shakedown: .[-a-z]+. "
    FAIL_REGULAR_EXPRESSION "shakedown: .not-simulated|PASSED")
endfunction()

if(NOT SHAKEDOWN_BUILD_SIMULATED_SAMPLES)
  return()
endif()

shakedown_simulated_program(simulated_hello OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/simulated/hello
  SOURCES ${PROJECT_SOURCE_DIR}/samples/basics/hello/hello.cu)
add_simulated_test(hello 0 ${CMAKE_CURRENT_BINARY_DIR}/simulated/hello)

add_simulated_test(Runner "" python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/simulated_run_test.py $<TARGET_FILE:shakedown>)
add_simulated_test(llamaDecode.ModelFolder 0
  python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/llama_folder_test.py $<TARGET_FILE:simulated_llamaDecode>)
add_simulated_test(BuildReadsNoFileOfTheToolkit ""
  python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/simulated_build_test.py ${PROJECT_BINARY_DIR} ${CUDAToolkit_INCLUDE_DIRS})
