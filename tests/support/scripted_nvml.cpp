// NVML, for one GPU of the scripted driver. Link libnvidia-ml.so.1 to that library to use it.
// In the script, `nvmlInit=N` and `nvml=N` make the start and every query return the error N, and `mig=1` turns MIG on.
#include <cstdio>

#include "script.hpp"

namespace {

int answer(unsigned* out, unsigned value) {
  *out = value;
  return std::stoi(scripted("nvml", "0"));
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return std::stoi(scripted("nvmlInit", "0")); }
int nvmlDeviceGetCount_v2(unsigned* count) { return answer(count, 1); }
int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** /*device*/) { return 0; }
int nvmlDeviceGetTemperature(void* /*device*/, int /*sensor*/, unsigned* celsius) { return answer(celsius, 41); }

int nvmlDeviceGetMigMode(void* /*device*/, unsigned* mode, unsigned* /*pending*/) {
  return answer(mode, std::stoi(scripted("mig", "0")));
}

int nvmlDeviceGetUUID(void* /*device*/, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0");
  return 0;
}

}  // extern "C"
