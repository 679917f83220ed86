// The real runner and the real injected library, on the scripted driver and its CUPTI.
#pragma once

#include "runner_fixture.hpp"

namespace shakedown {

class ScriptedCupti : public RunnerFixture {
 protected:
  void SetUp() override {
    use_driver(full_gpu);
    const std::string cupti = "libcupti.so." + std::to_string(SHAKEDOWN_TOOLKIT_VERSION / 1000);
    std::filesystem::create_symlink(SCRIPTED_DRIVER_DIR "/libcuda.so.1", path(cupti));
    environment["LD_LIBRARY_PATH"] += ":" + path("");
  }
  Completed exec(Words program) const {
    program.insert(program.begin(), {runner, "exec", "--as", "jetson-orin-nano", "--json", "exec.json", "--"});
    return run(program);
  }
};

}  // namespace shakedown
