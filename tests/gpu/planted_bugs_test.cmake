# cmake -DSAMPLES=LIST -DWITH_PLANTED_BUGS=LIST -P planted_bugs_test.cmake
if(NOT SAMPLES)
  message(FATAL_ERROR "No samples were given.")
endif()
foreach(sample IN LISTS WITH_PLANTED_BUGS)
  list(REMOVE_ITEM SAMPLES ${sample})
endforeach()
foreach(sample IN LISTS SAMPLES)
  message(SEND_ERROR "${sample} has no planted bug, so nothing shows that its check can fail. "
    "Add a plant_bug to the tests.cmake in its folder: see docs/adding-a-sample.md.")
endforeach()
