if(NOT TARGET nlohmann_json::nlohmann_json)  # in a project of your own
  find_package(nlohmann_json 3.10 REQUIRED)
endif()
shakedown_add_sample(llamaDecode.cu model.cpp model_folder.cpp reference.cpp LIBRARIES nlohmann_json::nlohmann_json)
