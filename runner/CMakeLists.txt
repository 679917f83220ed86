function(shakedown_add_runner_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" USES)
  list(TRANSFORM library_UNPARSED_ARGUMENTS PREPEND ${name}/)
  add_library(shakedown_${name} STATIC ${library_UNPARSED_ARGUMENTS})
  shakedown_configure_target(shakedown_${name})
  target_include_directories(shakedown_${name} PUBLIC ${name})
  target_link_libraries(shakedown_${name} PUBLIC ${library_USES})
endfunction()

shakedown_add_runner_library(process bounded_log.cpp children.cpp descendants.cpp warden.cpp USES shakedown_core)
shakedown_add_runner_library(engine discover.cpp judge.cpp machine.cpp plan.cpp preflight.cpp report.cpp
  schedule.cpp suggest.cpp USES shakedown_process shakedown_text)
target_compile_definitions(shakedown_engine PUBLIC SHAKEDOWN_VERSION="${PROJECT_VERSION}")
shakedown_add_runner_library(formats console.cpp escape.cpp junit.cpp summary.cpp USES shakedown_engine)

add_executable(shakedown commands/list.cpp commands/main.cpp commands/report_files.cpp commands/run.cpp
  commands/selection.cpp commands/terminal.cpp)
shakedown_configure_target(shakedown)
target_link_libraries(shakedown PRIVATE shakedown_formats)
set_target_properties(shakedown PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(programs shakedown)

# Helpers do the CUDA work that the runner's own process must not.
add_executable(shakedown_preflight helpers/preflight.cpp)
shakedown_configure_target(shakedown_preflight)
target_link_libraries(shakedown_preflight PRIVATE shakedown_sample)
set_target_properties(shakedown_preflight PROPERTIES
  OUTPUT_NAME preflight RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/helpers)
add_dependencies(shakedown shakedown_preflight)
