# The commands with which a sample's tests.cmake builds copies of the sample that have one line changed.

# This target compiles every such copy, even where `all` leaves them out because there is no GPU to run them on.
add_custom_target(shakedown_planted_bugs)

# Writes a copy of the sample's FILE with FROM replaced by TO. Sets `out` to its path, or to nothing if FROM is absent.
function(write_changed_source out change file from to)
  get_target_property(folder ${sample} SOURCE_DIR)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  file(READ ${folder}/${file} text)
  string(REPLACE "${from}" "${to}" changed "${text}")
  if(changed STREQUAL text)
    set(${out} "" PARENT_SCOPE)
    return()
  endif()
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/broken/${sample}_${change}/${file})
  file(WRITE ${copy}.new "${changed}")
  file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
  set(${out} ${copy} PARENT_SCOPE)
endfunction()

# Adds the target SAMPLE_CHANGE. It is a program, alone in its folder, or else only the changed file's PTX.
function(add_changed_sample change file from to)
  write_changed_source(copy ${change} ${file} "${from}" "${to}")
  if(NOT copy)
    message(WARNING "${file} no longer holds '${from}', so the test Broken.${sample}.${change} will fail")
    add_test(NAME Broken.${sample}.${change} COMMAND ${CMAKE_COMMAND} -E false)
    return()
  endif()

  set(name ${sample}_${change})
  get_target_property(folder ${sample} SOURCE_DIR)
  if(SHAKEDOWN_BUILD_BROKEN_SAMPLES)
    get_target_property(sources ${sample} SOURCES)
    list(REMOVE_ITEM sources ${file})
    list(TRANSFORM sources PREPEND ${folder}/)
    _shakedown_add_sample_program(${name} tests ${copy} ${sources})
    get_target_property(architectures ${sample} CUDA_ARCHITECTURES)  # a sample may have its own
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY broken/${name} CUDA_ARCHITECTURES "${architectures}")
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${copy})
    _shakedown_configure_target(${name})
    # nvcc checks the host code too as it makes PTX, in a quarter of the time that it takes to make an object file.
    # The architecture is 9.0 because some kernels are empty below that.
    set_target_properties(${name} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
  endif()
  get_target_property(libraries ${sample} LINK_LIBRARIES)
  target_include_directories(${name} PRIVATE ${folder})
  target_link_libraries(${name} PRIVATE ${libraries})
  add_dependencies(shakedown_planted_bugs ${name})
endfunction()

# With no GPU to run nvcc's copy on, one compilation is enough. The real test is skipped, and fails if a GPU has come.
function(leave_bug_to_the_simulator change)
  _shakedown_add_gpu_test(Broken.${sample}.${change} must_fail bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gpu.sh
    $<TARGET_FILE:${sample}> sh -c "echo This folder was configured with no GPU. Configure it again, and build. && false")
endfunction()

# plant_bug(NAME FROM TO [FILE SOURCE] [RACE] FAILS_WITH PATTERN)
# With FROM replaced by TO, the sample must fail, and its verdict must match PATTERN.
function(plant_bug name from to)
  cmake_parse_arguments(PARSE_ARGV 3 bug RACE "FILE;FAILS_WITH" "")
  if(NOT bug_FAILS_WITH OR DEFINED bug_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write plant_bug(NAME FROM TO [FILE SOURCE] [RACE] FAILS_WITH PATTERN).")
  endif()
  if(NOT bug_FILE)
    set(bug_FILE ${sample}.cu)
  endif()
  set_property(GLOBAL APPEND PROPERTY shakedown_samples_with_planted_bugs ${sample})
  write_changed_source(copy ${name} ${bug_FILE} "${from}" "${to}")
  if(copy AND sample IN_LIST simulated_samples)
    simulate_planted_bug(${name} ${bug_FILE} ${copy} "${bug_FAILS_WITH}")
    if(NOT shakedown_gpus)
      leave_bug_to_the_simulator(${name})
      return()
    endif()
  endif()
  add_changed_sample(${name} ${bug_FILE} "${from}" "${to}")
  if(NOT SHAKEDOWN_BUILD_BROKEN_SAMPLES OR NOT TARGET ${sample}_${name})
    return()
  endif()

  expect_failure(Broken.${sample}.${name} "${bug_FAILS_WITH}" ${sample}_${name})
  if(bug_RACE)  # another process on the GPU, or streams that share a queue, can put the steps in order by luck
    set_tests_properties(Broken.${sample}.${name} PROPERTIES RUN_SERIAL ON ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=8)
  endif()
endfunction()

# build_variant(NAME FROM TO): a changed copy for expect_runner_output. It need not fail, and so is no planted bug.
function(build_variant name from to)
  if(CUDA_cupti_LIBRARY)
    add_changed_sample(${name} ${sample}.cu "${from}" "${to}")
  endif()
endfunction()

# expect_runner_output(TEST VARIANT PATTERN RUNNER_ARGUMENT...): the runner, given that variant alone, prints PATTERN.
function(expect_runner_output test variant pattern)
  if(SHAKEDOWN_BUILD_BROKEN_SAMPLES AND TARGET ${sample}_${variant})
    add_runner_test(${test} ${sample} ${ARGN} --samples-dir $<TARGET_FILE_DIR:${sample}_${variant}>)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endif()
endfunction()
