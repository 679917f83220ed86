shakedown_add_sample(tmaTensorMap.cu)
target_compile_options(tmaTensorMap PRIVATE -Xcompiler=-Wno-psabi)  # GCC has a note on every aligned parameter
