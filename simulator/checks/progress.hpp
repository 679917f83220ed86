// Says why a kernel could not go on: a deadlock, an endless loop, a failed assertion, or something not simulated.
#pragma once

#include "checks/findings.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {

class ProgressCheck : public Observer {
 public:
  explicit ProgressCheck(Findings& findings) : findings_(findings) {}
  void stopped(const Step& step, unsigned lane, Stop stop, const std::string& detail) override;
  void stuck(const Block& block) override;
  void only_polling(const Grid& grid) override;
  void out_of_steps(const Grid& grid) override;

 private:
  Findings& findings_;
};

// One line for each place at which threads of the block are, with the first of them and their number.
std::vector<std::string> whereabouts(const Block& block);

}  // namespace shakedown::sim
