# cmake -DFOLDER=PATH "-DALLOWED=NAME..." -P CheckIncludes.cmake
# Fails unless each quoted #include in FOLDER has the form "folder/file", and names FOLDER itself or an allowed folder.
# An include path can't enforce that, since a layer must also find the headers that its own layers' headers include.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET FOLDER FILENAME own)
separate_arguments(allowed UNIX_COMMAND "${own} ${ALLOWED}")

file(GLOB files ${FOLDER}/*.?pp ${FOLDER}/*.cu)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^ *# *include *(\"|<[a-z]+/[a-z_]+\\.hpp>)")
  list(FILTER lines EXCLUDE REGEX "<(shakedown|nlohmann)/")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "\"([a-z]+)/[a-z_]+\\.[a-z]+\"" OR NOT CMAKE_MATCH_1 IN_LIST allowed)
      list(JOIN allowed ", " names)
      message(SEND_ERROR "${file} has '${line}'. It may only include \"FOLDER/FILE\" from these folders: ${names}.")
    endif()
  endforeach()
endforeach()
