# Every <topic>/<sampleName>/ folder with a CMakeLists.txt is a sample.
file(GLOB sample_lists CONFIGURE_DEPENDS */*/CMakeLists.txt)
foreach(sample_list IN LISTS sample_lists)
  cmake_path(GET sample_list PARENT_PATH sample_folder)
  add_subdirectory(${sample_folder})
endforeach()
