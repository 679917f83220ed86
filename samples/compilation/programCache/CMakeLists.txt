shakedown_add_sample(programCache.cu disk_cache.cpp)
