// Names a stretch of the program, as an NVTX range, for Nsight Systems.
#pragma once

#include <string>

namespace shakedown {

class Step {
 public:
  explicit Step(const std::string& name);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step();
};

}  // namespace shakedown
