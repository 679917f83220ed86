// Counts what decides a kernel's speed on a real GPU, for each line of its source.
#pragma once

#include <map>
#include <unordered_map>

#include "engine/observer.hpp"
#include "include/shakedown_simulator.h"

namespace shakedown::sim {

class Counter : public Observer {
 public:
  void grid_started(const Grid& grid) override;
  void executed(const Step& step) override;
  void accessed(const Access& access) override;
  void barrier_completed(const Block& block, const Barrier& barrier, LaneMask waiting_warps) override;

  simulator::Counts totals() const;
  void print() const;

 private:
  struct KernelCounts {
    simulator::Counts whole;
    std::unordered_map<const Instruction*, simulator::Counts> instructions;
  };

  std::map<std::string, KernelCounts> kernels_;  // by name
  KernelCounts* current_ = nullptr;
};

}  // namespace shakedown::sim
