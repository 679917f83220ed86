# Finds Thrust and CUB 1.17.2, an open-source release that needs neither libcu++ nor the driver API. A toolkit's
# copy is never used. Debian 12's packages of that release serve on any system, since they hold only headers: they are
# used where they are installed, and downloaded otherwise.
option(SHAKEDOWN_SIMULATOR_THRUST "Give shakedown-cc Thrust and CUB, and download them if they aren't installed" ON)

# This and the download set `thrust_root` to the folder that holds the packages' `include` and `share`.
function(shakedown_find_installed_thrust)
  execute_process(COMMAND dpkg-query --show "--showformat=\${db:Status-Status} \${Version}," libcub-dev libthrust-dev
    OUTPUT_VARIABLE packages ERROR_QUIET)
  if(packages MATCHES "^installed 1\\.17\\.2-[^,]*,installed 1\\.17\\.2-" AND NOT IS_SYMLINK /usr/include/thrust
      AND NOT IS_SYMLINK /usr/include/cub)
    set(thrust_root /usr PARENT_SCOPE)
  endif()
endfunction()

# Unpacks a package into `folder`. Debian moves a release to its archive when it grows old.
function(shakedown_unpack_debian_package folder path hash)
  set(package ${folder}/package.deb)
  foreach(server IN ITEMS deb.debian.org archive.debian.org)
    file(DOWNLOAD http://${server}/debian/pool/main/${path} ${package} TIMEOUT 60 INACTIVITY_TIMEOUT 5 STATUS status)
    file(SHA256 ${package} found)
    if(found STREQUAL hash)
      file(ARCHIVE_EXTRACT INPUT ${package} DESTINATION ${folder})
      file(ARCHIVE_EXTRACT INPUT ${folder}/data.tar.xz DESTINATION ${folder})
      return()
    endif()
  endforeach()
endfunction()

function(shakedown_download_thrust)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/thrust)
  if(NOT EXISTS ${folder}/usr/include/cub)
    shakedown_unpack_debian_package(${folder} c/cub/libcub-dev_1.17.2-2_all.deb
      4a45bb1201d1cb96606574a3175d7bbed8a18f502e5ec679a0684835b74239a0)
  endif()
  if(EXISTS ${folder}/usr/include/cub AND NOT EXISTS ${folder}/usr/include/thrust)
    shakedown_unpack_debian_package(${folder} libt/libthrust/libthrust-dev_1.17.2-2_all.deb
      6dfec6791b9e7de6fa556555c9295ccab79efbf02793f78330c818cd84c260ff)
  endif()
  if(EXISTS ${folder}/usr/include/thrust)
    set(thrust_root ${folder}/usr PARENT_SCOPE)
  else()
    message(NOTICE "Thrust and CUB 1.17.2 could not be downloaded, so simulated programs can't use them. "
      "On Debian 12, install the packages libthrust-dev and libcub-dev.")
  endif()
endfunction()

# CUB's chained scan has two faults that the simulator's checks would report in a correct program:
#   - A tile publishes its status with no fence, so an in-place thrust::remove_if races. NVIDIA/cccl#1782 mends that.
#   - For the tiles before the first, it gives the user's operation a value that nothing has set, and drops the result.
function(shakedown_mend_cub original mended)
  file(READ ${original} text)
  string(REGEX REPLACE "ThreadStore<STORE_CG>\\(d_tile_descriptors" "__threadfence(); \\0" text "${text}")
  string(REGEX REPLACE "= ThreadLoad<LOAD_CG>\\(d_tile_descriptors[^;]*;" "\\0 __threadfence();" text "${text}")
  string(REGEX REPLACE "T value;(\n *tile_status.WaitForValid)"
    "T value; memset(&value, 0, sizeof value);\\1" text "${text}")
  string(REPLACE "value = ThreadLoad<LOAD_CG>(d_tile_inclusive"
    "if (status == StatusWord(SCAN_TILE_INCLUSIVE)) value = ThreadLoad<LOAD_CG>(d_tile_inclusive" text "${text}")
  file(WRITE ${mended} "${text}// Shakedown has added fences around the tile descriptors, and a value for the tiles before the first.\n")
endfunction()

# Copies both libraries into `folder`, with their licences, and sets SHAKEDOWN_SIMULATOR_HAS_THRUST.
function(shakedown_provide_thrust folder)
  set(scan cub/agent/single_pass_scan_operators.cuh)
  if(NOT SHAKEDOWN_SIMULATOR_THRUST OR NOT ${folder}/${scan} IS_NEWER_THAN ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    file(REMOVE_RECURSE ${folder})
  endif()
  if(SHAKEDOWN_SIMULATOR_THRUST AND NOT EXISTS ${folder}/${scan})
    set(thrust_root "")
    shakedown_find_installed_thrust()
    if(NOT thrust_root)
      shakedown_download_thrust()
    endif()
    if(thrust_root)
      foreach(library IN ITEMS thrust cub)
        file(GLOB licence ${thrust_root}/share/doc/lib${library}-dev/copyright)  # Small images leave it out.
        file(COPY ${thrust_root}/include/${library}/ ${licence} DESTINATION ${folder}/${library})
      endforeach()
      shakedown_mend_cub(${thrust_root}/include/${scan} ${folder}/${scan})
    endif()
  endif()
  set(found OFF)
  if(EXISTS ${folder}/${scan})
    set(found ON)
  endif()
  set(SHAKEDOWN_SIMULATOR_HAS_THRUST ${found} CACHE INTERNAL "Whether shakedown-cc has Thrust and CUB")
endfunction()
