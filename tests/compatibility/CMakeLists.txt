foreach(part Commands Names SavedFiles)
  add_test(NAME Compatibility.${part} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compatibility_test.py ${part}
    --runner $<TARGET_FILE:shakedown> --driver $<TARGET_FILE:scripted_driver>
    --driver-user $<TARGET_FILE:driver_user> --hider $<TARGET_FILE:library_hider>)
  set_tests_properties(Compatibility.${part} PROPERTIES LABELS compatibility TIMEOUT 300)
endforeach()

# .ci/package builds the consumer against an installed package. This target only tells clang-tidy how to read it.
file(GLOB_RECURSE consumer_sources consumer/*.cpp)
add_library(released_consumer OBJECT EXCLUDE_FROM_ALL ${consumer_sources})
set_target_properties(released_consumer PROPERTIES UNITY_BUILD OFF)
target_link_libraries(released_consumer PRIVATE Shakedown::sample)
