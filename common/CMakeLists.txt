file(GLOB sources CONFIGURE_DEPENDS core/src/*.cpp)
add_library(shakedown_core STATIC ${sources})
_shakedown_configure_target(shakedown_core)
target_include_directories(shakedown_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/core/include>)
target_link_libraries(shakedown_core PRIVATE $<BUILD_INTERFACE:shakedown_text> $<BUILD_INTERFACE:cxxopts::cxxopts> ${CMAKE_DL_LIBS})
target_compile_definitions(shakedown_core PRIVATE CXXOPTS_NO_REGEX)
set_target_properties(shakedown_core PROPERTIES UNITY_BUILD ${SHAKEDOWN_UNITY_BUILD})
shakedown_hurry_for_a_first_run(shakedown_core)
set(toolkit_version 0)  # which the code takes for "not known"
set(toolkit_libraries "")
if(shakedown_has_toolkit)
  math(EXPR toolkit_version "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")
  set(toolkit_libraries ${CUDAToolkit_LIBRARY_DIR})
endif()
target_compile_definitions(shakedown_core
  PUBLIC SHAKEDOWN_TOOLKIT_VERSION=${toolkit_version}
  PRIVATE SHAKEDOWN_TOOLKIT_LIBRARY_DIR="${toolkit_libraries}")
# Other projects know the core by what they use it for. It has no CUDA runtime, and keeps its dependencies to itself.
add_library(Shakedown::needs ALIAS shakedown_core)

file(GLOB sources CONFIGURE_DEPENDS sample/src/*.cpp)

# The harness once more, against the simulator's headers, and without what calls the driver or NVIDIA's compilers.
if(SHAKEDOWN_BUILD_SIMULATED_SAMPLES)
  file(GLOB simulated_sources CONFIGURE_DEPENDS sample/simulated/*.cpp)
  set(shared_sources ${sources})
  list(FILTER shared_sources EXCLUDE REGEX "/([a-z]+_calls|driver_check|memory_probe|channel).cpp$")
  add_library(shakedown_simulated_sample STATIC ${shared_sources} ${simulated_sources})
  _shakedown_configure_target(shakedown_simulated_sample)
  set_target_properties(shakedown_simulated_sample PROPERTIES UNITY_BUILD ${SHAKEDOWN_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(shakedown_simulated_sample PRIVATE -O1)  # It makes and compares millions of values.
  target_compile_definitions(shakedown_simulated_sample PUBLIC SHAKEDOWN_SIMULATOR)
  target_include_directories(shakedown_simulated_sample
    PUBLIC ${PROJECT_SOURCE_DIR}/simulator/include sample/include sample/simulated PRIVATE sample/src)
  target_link_libraries(shakedown_simulated_sample PUBLIC shakedown_core shakedown_simulator PRIVATE shakedown_text)
endif()

if(NOT shakedown_has_toolkit)
  return()
endif()

add_library(shakedown_sample STATIC ${sources})
_shakedown_configure_target(shakedown_sample)
set_target_properties(shakedown_sample PROPERTIES UNITY_BUILD ${SHAKEDOWN_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
foreach(source IN LISTS sources)  # A file that binds or calls NVIDIA's libraries stays apart, so only its callers link it.
  file(STRINGS ${source} binds REGEX "SHAKEDOWN_BIND|_calls\\.hpp")
  if(binds)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
target_include_directories(shakedown_sample PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/sample/include>)
target_link_libraries(shakedown_sample PUBLIC shakedown_core CUDA::cudart_static PRIVATE $<BUILD_INTERFACE:shakedown_text>)
add_library(Shakedown::sample ALIAS shakedown_sample)
