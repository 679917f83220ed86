# Each exercise's solution is DONE on the simulated GPU, and its starter is not. Nor is a solution with a flaw that only
# the marker's counts or extreme values can show.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
cmake_path(SET samples NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../../samples)

# The status is 1 for WRONG, and 2 for RIGHT BUT SLOW.
function(expect_mark name source folder status)
  shakedown_simulator_test_program(exercise_${name} SOURCES ${source} OPTIONS -O1 -I${folder})
  get_target_property(program simulator_test_exercise_${name} SIMULATED_FILE)
  add_test(NAME simulator.exercise.${name} COMMAND sh -c [["$0"; test $? = $1]] ${program} ${status})
  set_tests_properties(simulator.exercise.${name} PROPERTIES LABELS "simulator;exercise" TIMEOUT 120)
endfunction()

file(GLOB markers CONFIGURE_DEPENDS ${samples}/*/*/exercise/marker.hpp)
foreach(marker IN LISTS markers)
  cmake_path(GET marker PARENT_PATH folder)
  cmake_path(GET folder PARENT_PATH lesson)
  cmake_path(GET lesson FILENAME name)
  set(folder_of_${name} ${folder})
  file(STRINGS ${marker} about_speed REGEX expect_speed)
  expect_mark(${name}.solution ${folder}/solution.cu ${folder} 0)
  expect_mark(${name}.starter ${folder}/starter.cu ${folder} "$<IF:$<BOOL:${about_speed}>,2,1>")
endforeach()

function(expect_flaw exercise flaw status old new)
  set(solution ${folder_of_${exercise}}/solution.cu)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${solution})
  file(READ ${solution} text)
  string(REPLACE "${old}" "${new}" text "${text}")
  file(CONFIGURE OUTPUT ${exercise}_${flaw}.cu CONTENT "@text@" @ONLY)
  expect_mark(${exercise}.${flaw} ${CMAKE_CURRENT_BINARY_DIR}/${exercise}_${flaw}.cu ${folder_of_${exercise}} ${status})
endfunction()

expect_flaw(hello other_launch 1 "<<<4, 250>>>" "<<<1, 1000>>>")
expect_flaw(launchConfigTuning small_blocks 2 "threads = 256" "threads = 32")
expect_flaw(reduction every_lane_offers 1 "if (threadIdx.x % 32 == 0) " "")
expect_flaw(reduction padding_too_large 1 ": INT_MIN)" ": -1000000)")
