# Samples under compute-sanitizer: ctest -C Full -L sanitizer
find_program(SHAKEDOWN_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})

function(add_sanitizer_test name)
  _shakedown_add_gpu_test(${name} sanitizer bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh $<TARGET_FILE:${sample}>
    ${SHAKEDOWN_SANITIZER} --error-exitcode 1 ${ARGN} CONFIGURATIONS Full)
endfunction()

# Memcheck for the sample, and racecheck too if it uses shared memory.
function(add_sanitizer_tests)
  get_property(provoking GLOBAL PROPERTY shakedown_samples_provoking_api_errors)
  set(options)
  if(sample IN_LIST provoking)
    set(options --report-api-errors no)
  endif()
  add_sanitizer_test(Memcheck.${sample} --leak-check full ${options} $<TARGET_FILE:${sample}>)
  get_property(alone GLOBAL PROPERTY shakedown_samples_memchecked_alone)
  if(sample IN_LIST alone)
    set_tests_properties(Memcheck.${sample} PROPERTIES RUN_SERIAL ON)
  endif()

  get_target_property(folder ${sample} SOURCE_DIR)
  file(GLOB sources ${folder}/*.cu ${folder}/*.hpp)
  set(shared_memory)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX __shared__)
    string(APPEND shared_memory "${lines}")
  endforeach()
  get_property(launches GLOBAL PROPERTY shakedown_racechecked_launches_of_${sample})
  if(launches)
    list(APPEND options --launch-count ${launches})
  endif()
  if(shared_memory)
    add_sanitizer_test(Racecheck.${sample} --tool racecheck ${options} $<TARGET_FILE:${sample}>)
  endif()
endfunction()

# expect_sanitizer_finding(TEST TOOL PATTERN SAMPLE_ARGUMENT...), for a sample's tests.cmake: the tool prints PATTERN.
function(expect_sanitizer_finding test tool pattern)
  add_sanitizer_test(${test} --tool ${tool} --report-api-errors no $<TARGET_FILE:${sample}> ${ARGN})
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()
