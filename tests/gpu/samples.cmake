# Reads the tests.cmake in each sample's folder. Its commands act on the sample that the variable `sample` names.
include(simulated.cmake)
include(planted_bugs.cmake)
include(sizes.cmake)
include(exemptions.cmake)
include(sanitizer.cmake)

function(add_tests_of sample)
  get_target_property(folder ${sample} SOURCE_DIR)
  file(GLOB own_tests CONFIGURE_DEPENDS ${folder}/tests.cmake)
  if(own_tests)
    include(${own_tests})
  endif()
  add_sanitizer_tests()
  simulate_sample()
endfunction()

get_property(samples GLOBAL PROPERTY shakedown_samples)
foreach(sample IN LISTS samples)
  add_tests_of(${sample})
endforeach()

# This one needs no GPU.
get_property(with_planted_bugs GLOBAL PROPERTY shakedown_samples_with_planted_bugs)
add_test(NAME Build.EverySampleHasAPlantedBug COMMAND ${CMAKE_COMMAND}
  "-DSAMPLES=${samples}" "-DWITH_PLANTED_BUGS=${with_planted_bugs}"
  -P ${CMAKE_CURRENT_LIST_DIR}/planted_bugs_test.cmake)
set_tests_properties(Build.EverySampleHasAPlantedBug PROPERTIES LABELS scripts TIMEOUT 60)
