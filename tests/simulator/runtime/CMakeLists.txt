set(two_gpus SHAKEDOWN_SIM_GPUS=2 SHAKEDOWN_SIM_MEMORY_MIB=64)
foreach(program IN ITEMS calls endings ordering)
  shakedown_simulator_test_program(runtime_${program} SOURCES ${program}.cu OPTIONS -lpthread)
endforeach()

foreach(seed IN ITEMS 0 1 2)
  foreach(program IN ITEMS calls ordering)
    shakedown_simulated_test(NAME runtime.${program}.seed${seed} PROGRAM runtime_${program} ARGS all
      ENVIRONMENT ${two_gpus} SHAKEDOWN_SIM_SEED=${seed})
  endforeach()
endforeach()

foreach(case IN ITEMS event_between_streams event_recorded_too_early legacy_stream host_waits host_polls full_queue
    memset_returns_early pageable_copy_returns_early two_copies per_thread_streams free_in_another_stream
    use_before_allocation graph_branches captured_branches graph_in_two_streams copy_between_gpus)
  shakedown_simulated_test(NAME runtime.race.${case} PROGRAM runtime_ordering ARGS ${case} broken FINDING race
    ENVIRONMENT ${two_gpus})
endforeach()
shakedown_simulated_test(NAME runtime.race.free_waits PROGRAM runtime_ordering ARGS free_waits broken
  FINDING freed-memory)
foreach(seed RANGE 1 6)
  shakedown_simulated_test(NAME runtime.race.random${seed} PROGRAM runtime_ordering ARGS random_programs broken
    FINDING race ENVIRONMENT PROGRAM_SEED=${seed} SHAKEDOWN_SIM_SEED=${seed})
endforeach()

shakedown_simulated_test(NAME runtime_from_c SOURCES from_c.c)

if(NOT CMAKE_CROSSCOMPILING)
  get_target_property(endings simulator_test_runtime_endings SIMULATED_FILE)
  add_test(NAME simulator.runtime.endings COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/endings.sh ${endings})
  set_tests_properties(simulator.runtime.endings PROPERTIES LABELS simulator TIMEOUT 120 ENVIRONMENT "${two_gpus}")
endif()
