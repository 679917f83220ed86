add_test(NAME Build.ChoosesArchitectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake)
add_test(NAME Build.QuickstartInstallsTheRightThings COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/quickstart_test.sh)
set_tests_properties(Build.ChoosesArchitectures Build.QuickstartInstallsTheRightThings PROPERTIES LABELS scripts TIMEOUT 60)
