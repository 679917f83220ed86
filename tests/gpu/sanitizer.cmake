# Samples under compute-sanitizer: ctest -C Full -L sanitizer

function(add_sanitizer_test name sample)
  shakedown_add_gpu_test(${name} sanitizer bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh $<TARGET_FILE:${sample}>
    ${SHAKEDOWN_SANITIZER} --error-exitcode 1 ${ARGN} CONFIGURATIONS Full)
endfunction()

get_property(samples GLOBAL PROPERTY shakedown_samples)
set(provoke_errors cappedMemoryPool errorsAndRaces graphCaptureUpdate virtualMemoryGrow)  # and check those themselves
foreach(sample IN LISTS samples)
  set(options)
  if(sample IN_LIST provoke_errors)
    set(options --report-api-errors no)
  endif()
  add_sanitizer_test(Memcheck.${sample} ${sample} --leak-check full ${options} $<TARGET_FILE:${sample}>)

  get_target_property(folder ${sample} SOURCE_DIR)
  file(STRINGS ${folder}/${sample}.cu shared_memory REGEX __shared__)
  if(shared_memory)
    add_sanitizer_test(Racecheck.${sample} ${sample} --tool racecheck ${options} $<TARGET_FILE:${sample}>)
  endif()
endforeach()
# Under compute-sanitizer 13.0, a WHILE node faults when another process is busy on the GPU. Without the tool it doesn't.
set_tests_properties(Memcheck.graphConditionalNodes PROPERTIES RUN_SERIAL ON)

# The bugs that errorsAndRaces plants are found where its lesson says.
function(expect_finding name tool mistake pattern)
  add_sanitizer_test(${name} errorsAndRaces --tool ${tool} --report-api-errors no
    $<TARGET_FILE:errorsAndRaces> --elements 100 --mistake ${mistake})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}.*errorsAndRaces.cu:[0-9]+")
endfunction()
expect_finding(Lesson.MemcheckFindsTheOverrun memcheck 2 "Invalid __global__ read of size 4")
expect_finding(Lesson.RacecheckFindsTheRace racecheck 3 "Race reported between")
