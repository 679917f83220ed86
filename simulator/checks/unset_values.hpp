// Reports the use of a value that nothing set, with the place where it came from. To load or copy one is no fault,
// since compilers and libraries do so with padding, and with elements that they then ignore.
#pragma once

#include <vector>

#include "checks/findings.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {

class UnsetValueCheck : public Observer {
 public:
  explicit UnsetValueCheck(Findings& findings) : findings_(findings) {}
  void grid_ended(const Grid& /*grid*/) override { findings_.release(); }
  void loaded_unset(const Access& access, unsigned lane) override;
  void shuffled_from_absent(const Step& step, unsigned lane, unsigned absent_lane) override;
  void used_unset(const Step& step, unsigned lane, Use use, std::uint32_t origin) override;

 private:
  struct Origin {
    std::uint64_t block = 0;
    unsigned thread = 0;
    Region region;
    std::uint64_t place = 0;  // the offset in the region, or the absent lane
  };
  Origin& note(const Step& step, unsigned lane);

  Findings& findings_;
  std::vector<Origin> origins_;  // the latest of each instruction, by its number
};

}  // namespace shakedown::sim
