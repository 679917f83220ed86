shakedown_add_sample(ipcMemoryPool.cu channel.cpp)
