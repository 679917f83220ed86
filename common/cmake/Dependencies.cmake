# Each dependency comes from the system if it is there, and from a pinned release otherwise.
# All are used as headers, or linked statically, so that the programs need nothing beside them.
# Those of the runner come as archives, so that `pip install` needs no git.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)  # Unpacked files get the present time.
endif()

# shakedown_fetch(NAME DEBIAN_PACKAGE DOWNLOAD_OPTION...): downloads a release, and sets NAME_SOURCE_DIR.
function(shakedown_fetch name package)
  message(NOTICE "${name} is not installed, so it is fetched. With no network, install the package ${package}.")
  FetchContent_Declare(${name} ${ARGN} SOURCE_SUBDIR headers-only)  # no such folder, so its own build is left out
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# The same, and makes `target` from the release's headers alone.
function(shakedown_fetch_headers name target package)
  shakedown_fetch(${name} ${package} ${ARGN})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/include)
endfunction()

# Stops unless this machine has the libraries that `shakedown scan` loads. pip would hide a mere warning.
function(shakedown_check_scan_libraries)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(source ${PROJECT_BINARY_DIR}/CMakeFiles/scan_libraries.cpp)
  file(WRITE ${source} [[#include <dlfcn.h>
    int main() { return !dlopen("libelf.so.1", RTLD_LAZY) || !dlopen("libarchive.so.13", RTLD_LAZY); }]])
  try_run(shakedown_scan_libraries_status shakedown_scan_libraries_built ${source}.dir ${source} LINK_LIBRARIES ${CMAKE_DL_LIBS})
  if(NOT shakedown_scan_libraries_built OR NOT shakedown_scan_libraries_status EQUAL 0)
    message(FATAL_ERROR "'shakedown scan' could not work here, since libelf.so.1 or libarchive.so.13 won't load. Install "
      "the packages libelf-dev and libarchive-dev (on Fedora and RHEL, elfutils-libelf-devel and libarchive-devel). "
      "To do without scan, set the environment variable CMAKE_ARGS to -DSHAKEDOWN_REQUIRE_SCAN=OFF for pip, or give CMake that option.")
  endif()
endfunction()

find_package(fmt 8.1 QUIET)
if(NOT TARGET fmt::fmt-header-only AND CMAKE_CROSSCOMPILING AND EXISTS /usr/include/fmt/format.h)
  # This machine's CMake package is for its own processor, but its headers are for any. Take no others with them.
  file(COPY /usr/include/fmt DESTINATION ${PROJECT_BINARY_DIR}/host_headers)
  add_library(fmt::fmt-header-only INTERFACE IMPORTED)
  target_include_directories(fmt::fmt-header-only INTERFACE ${PROJECT_BINARY_DIR}/host_headers)
endif()
if(NOT TARGET fmt::fmt-header-only)
  shakedown_fetch_headers(fmt fmt::fmt-header-only libfmt-dev URL https://github.com/fmtlib/fmt/archive/11.2.0.tar.gz
    URL_HASH SHA256=bc23066d87ab3168f27cef3e97d545fa63314f5c79df5ea444d41d56f962c6af)
endif()

find_package(cxxopts 3.0 QUIET)
if(NOT TARGET cxxopts::cxxopts)
  shakedown_fetch_headers(cxxopts cxxopts::cxxopts libcxxopts-dev URL https://github.com/jarro2783/cxxopts/archive/v3.2.1.tar.gz
    URL_HASH SHA256=841f49f2e045b9c6365997c2a8fbf76e6f215042dda4511a5bb04bc5ebc7f88a)
endif()

find_package(nlohmann_json 3.10 QUIET)
if(NOT TARGET nlohmann_json::nlohmann_json)
  shakedown_fetch_headers(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev
    URL https://github.com/nlohmann/json/archive/v3.11.3.tar.gz
    URL_HASH SHA256=0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
endif()

# RapidJSON is used for its Unicode decoders alone. Don't include its document.h: in 1.1.0, GCC 14 rejects that header.
# Its CMake package defines no target, so look for the headers, which serve a cross-build too.
find_path(rapidjson_headers rapidjson/encodedstream.h NO_CACHE)
if(rapidjson_headers)
  # A copy, so that a cross-build takes no other header of this machine's along with them.
  file(COPY ${rapidjson_headers}/rapidjson DESTINATION ${PROJECT_BINARY_DIR}/rapidjson_headers)
  add_library(shakedown::rapidjson INTERFACE IMPORTED)
  target_include_directories(shakedown::rapidjson INTERFACE ${PROJECT_BINARY_DIR}/rapidjson_headers)
else()
  shakedown_fetch_headers(rapidjson shakedown::rapidjson rapidjson-dev URL https://github.com/Tencent/rapidjson/archive/v1.1.0.tar.gz
    URL_HASH SHA256=bf7ced29704a1e696fbccf2a2b4ea068e7774fa37f6d7dd4039d0787f8bed98e)
endif()

# DLPack's CMake package gives a wrong version, so ask the header: only 1.x has the versioned struct.
find_path(dlpack_headers dlpack/dlpack.h HINTS ${DLPACK_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/.deps/dlpack/include NO_CACHE)
if(dlpack_headers)
  file(STRINGS ${dlpack_headers}/dlpack/dlpack.h dlpack_is_1x REGEX "^#define DLPACK_MAJOR_VERSION 1$")
endif()
if(dlpack_is_1x)
  add_library(shakedown::dlpack INTERFACE IMPORTED)
  target_include_directories(shakedown::dlpack INTERFACE ${dlpack_headers})
elseif(SHAKEDOWN_BUILD_SAMPLES OR SHAKEDOWN_BUILD_SIMULATED_SAMPLES)
  shakedown_fetch_headers(dlpack shakedown::dlpack libdlpack-dev
    GIT_REPOSITORY https://github.com/dmlc/dlpack.git GIT_TAG v1.1 GIT_SHALLOW ON GIT_SUBMODULES "")
endif()

# Only `shakedown scan` needs libelf and libarchive, and it loads them itself. All else builds without their headers.
find_path(libelf_headers gelf.h HINTS ${PROJECT_SOURCE_DIR}/.deps/scan/include NO_CACHE)
find_path(libarchive_headers archive_entry.h HINTS ${PROJECT_SOURCE_DIR}/.deps/scan/include NO_CACHE)
if(SHAKEDOWN_REQUIRE_SCAN)
  shakedown_check_scan_libraries()
  if(NOT libelf_headers)
    shakedown_fetch(elfutils libelf-dev URL https://sourceware.org/elfutils/ftp/0.192/elfutils-0.192.tar.bz2
      URL_HASH SHA256=616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4)
    set(libelf_headers ${elfutils_SOURCE_DIR}/libelf)
  endif()
  if(NOT libarchive_headers)
    shakedown_fetch(libarchive libarchive-dev URL https://github.com/libarchive/libarchive/archive/v3.7.7.tar.gz
      URL_HASH SHA256=fa62384995e8aa4f5a901c184fb5c91e56a29e24c05b6881a7f8fd5bbea694d2)
    set(libarchive_headers ${libarchive_SOURCE_DIR}/libarchive)
  endif()
endif()
if(libelf_headers AND libarchive_headers)
  file(COPY ${libelf_headers}/libelf.h ${libelf_headers}/gelf.h ${libarchive_headers}/archive.h
    ${libarchive_headers}/archive_entry.h DESTINATION ${PROJECT_BINARY_DIR}/scan_headers)  # as for RapidJSON
  add_library(shakedown::scan_headers INTERFACE IMPORTED)
  target_include_directories(shakedown::scan_headers INTERFACE ${PROJECT_BINARY_DIR}/scan_headers)
else()
  message(NOTICE "libelf-dev or libarchive-dev is not installed, so 'shakedown scan' will refuse to run")
  set(CPACK_SHAKEDOWN_CANNOT_SCAN ON)
endif()

# fmt and JSON, for .cpp files. Samples do without: both are slow to compile under nvcc.
add_library(shakedown_text INTERFACE)
target_link_libraries(shakedown_text INTERFACE nlohmann_json::nlohmann_json fmt::fmt-header-only)
target_compile_definitions(shakedown_text INTERFACE FMT_HEADER_ONLY=1)  # Only an installed fmt's target says that itself.

if(SHAKEDOWN_BUILD_TESTS)
  find_package(GTest CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    message(STATUS "GoogleTest is not installed: fetching v1.15.2")
    set(INSTALL_GTEST OFF)
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(googletest)
  endif()
endif()
