set(program_cache ${PROJECT_SOURCE_DIR}/samples/compilation/programCache)
shakedown_add_gtest(unit core_test.cpp disk_cache_test.cpp engine_test.cpp formats_test.cpp harness_test.cpp
  out_of_memory_test.cpp ${program_cache}/disk_cache.cpp)
target_include_directories(unit_tests PRIVATE ${program_cache})
target_link_libraries(unit_tests PRIVATE shakedown_formats shakedown_sample)
