# The language level and the warnings that every target shares.
function(shakedown_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  set_target_properties(${target} PROPERTIES
    CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON CUDA_RUNTIME_LIBRARY Static POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;-lineinfo;-Wno-deprecated-gpu-targets>")
  if(SHAKEDOWN_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
endfunction()

# An executable on the sample harness.
function(shakedown_add_sample_program name topic)
  add_executable(${name} ${ARGN})
  shakedown_configure_target(${name})
  target_link_libraries(${name} PRIVATE shakedown_sample)

  set(architectures "$<JOIN:$<TARGET_PROPERTY:CUDA_ARCHITECTURES>, >")
  if(CMAKE_CUDA_FLAGS MATCHES "-gencode|-generate-code|-arch")
    set(architectures "")  # the list is not the whole story
  endif()
  target_compile_definitions(${name} PRIVATE
    SHAKEDOWN_SAMPLE_NAME="${name}" SHAKEDOWN_SAMPLE_TOPIC="${topic}" SHAKEDOWN_ARCHITECTURES="${architectures}")
endfunction()

# A test that takes one GPU, and that CTest shows as skipped if it exits with 77.
function(shakedown_add_gpu_test name labels program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${name}
    COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch.sh $<TARGET_FILE:shakedown> ${program} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "gpu;${labels}" TIMEOUT 120 RESOURCE_GROUPS gpus:1)
endfunction()

# shakedown_add_sample(SOURCE... [LIBRARIES TARGET...] [TIMEOUT SECONDS])
# Builds the sample in this folder and registers its test. The name and the topic are those of the folders.
function(shakedown_add_sample)
  cmake_parse_arguments(PARSE_ARGV 0 sample "" TIMEOUT LIBRARIES)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH topic_folder)
  cmake_path(GET topic_folder FILENAME topic)

  shakedown_add_sample_program(${name} ${topic} ${sample_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${sample_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/samples)
  add_dependencies(programs ${name})

  shakedown_add_gpu_test(${name} "sample;${topic}" ${name})
  if(sample_TIMEOUT)
    set_tests_properties(${name} PROPERTIES TIMEOUT ${sample_TIMEOUT})
  endif()
endfunction()
