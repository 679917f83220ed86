cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../common/cmake/Architectures.cmake)

function(expect present known expected)
  shakedown_choose_architectures(chosen "${present}" "${known}")
  if(NOT chosen STREQUAL expected)
    message(SEND_ERROR "for GPUs '${present}': got '${chosen}', expected '${expected}'")
  endif()
endfunction()

set(cuda_12_2 50 52 53 60 61 62 70 72 75 80 86 87 89 90)
set(cuda_13_0 75 80 86 87 88 89 90 100 110 103 120 121)

expect("87" "${cuda_12_2}" "87")
expect("90;86;90" "${cuda_13_0}" "90;86")
expect("103" "${cuda_13_0}" "103")
expect("120" "${cuda_12_2}" "90")
expect("" "${cuda_12_2}" "75-real;80-real;87-real;90-real;90-virtual")
expect("" "${cuda_13_0}" "75-real;80-real;87-real;90-real;90-virtual")

function(expect_all known expected)
  shakedown_list_all_architectures(all "${known}")
  if(NOT all STREQUAL expected)
    message(SEND_ERROR "for a package: got '${all}', expected '${expected}'")
  endif()
endfunction()

expect_all("${cuda_12_2}" "70-real;75-real;80-real;87-real;90-real;90-virtual")
expect_all("${cuda_13_0}" "75-real;80-real;87-real;90-real;100-real;110-real;120-real;120-virtual")
