shakedown_simulated_test(NAME reach SOURCES reach/main.cu reach/checks.cu OPTIONS -rdc=true --extended-lambda)
shakedown_simulated_test(NAME reach.assertion PROGRAM reach ARGS assertion FINDING assertion)
shakedown_simulated_test(NAME reach.ordinary_launch PROGRAM reach ARGS ordinary-launch FINDING trap)
shakedown_simulated_test(NAME reach.misaligned_vector PROGRAM reach ARGS misaligned-vector FINDING misaligned)
shakedown_simulated_test(NAME reach.failed_check PROGRAM reach ARGS check)
set_tests_properties(simulator.reach.failed_check PROPERTIES PASS_REGULAR_EXPRESSION "1 passed, 1 failed")

if(SHAKEDOWN_SIMULATOR_HAS_THRUST)
  shakedown_simulated_test(NAME chained_scans SOURCES chained_scans.cu)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  foreach(name IN ITEMS device_code flags projects toolkit)
    add_test(NAME simulator.compiler.${name}
      COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${CMAKE_BINARY_DIR}/bin/shakedown-cc)
    set_tests_properties(simulator.compiler.${name} PROPERTIES LABELS simulator TIMEOUT 300
      ENVIRONMENT "CMAKE=${CMAKE_COMMAND};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  endforeach()
endif()
