# The commands with which a sample's tests.cmake departs from a test that every sample takes.
# Each ends in BECAUSE "reason". They fill global lists, which those tests read.

function(record_exemption list entry)
  cmake_parse_arguments(PARSE_ARGV 2 exemption "" "" BECAUSE)  # a list, since a semicolon may split the reason
  if(NOT exemption_BECAUSE OR DEFINED exemption_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "An exemption of ${sample} must end in BECAUSE \"reason\".")
  endif()
  set_property(GLOBAL APPEND PROPERTY ${list} "${entry}")
endfunction()

# `shakedown audit --faults` leaves out this injected error, such as "drop cuMemcpyHtoD".
function(exempt_from_audit injected_error)
  record_exemption(shakedown_audit_exemptions "${sample} (${injected_error})" ${ARGN})
endfunction()

# compute-sanitizer doesn't count a failed CUDA call as an error.
function(provokes_api_errors)
  record_exemption(shakedown_samples_provoking_api_errors ${sample} ${ARGN})
endfunction()

# No other test runs beside the sample's memcheck.
function(memcheck_needs_gpu_alone)
  record_exemption(shakedown_samples_memchecked_alone ${sample} ${ARGN})
endfunction()

# racecheck watches only that many of the sample's launches, from the first on.
function(racecheck_first_launches count)
  record_exemption(shakedown_racechecked_launches_of_${sample} ${count} ${ARGN})
endfunction()

# Under `ulimit -v`, the sample must fail with the cause address_space, where the others must pass.
function(fails_under_address_limit)
  record_exemption(shakedown_samples_with_uncapped_pools ${sample} ${ARGN})
endfunction()
