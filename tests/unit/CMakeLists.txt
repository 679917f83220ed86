shakedown_add_gtest(unit core_test.cpp formats_test.cpp harness_test.cpp engine_test.cpp)
target_link_libraries(unit_tests PRIVATE shakedown_formats shakedown_sample)
