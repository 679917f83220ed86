foreach(engine Slurm Ssh)
  add_test(NAME Fleet.${engine} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/fleet_test.py $<TARGET_FILE:shakedown> ${engine})
  set_tests_properties(Fleet.${engine} PROPERTIES SKIP_RETURN_CODE 77 LABELS fleet TIMEOUT 300)
endforeach()
