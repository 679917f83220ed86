// Says what is wrong with an address that a kernel could not use.
#pragma once

#include "checks/findings.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {

class BoundsCheck : public Observer {
 public:
  explicit BoundsCheck(Findings& findings) : findings_(findings) {}
  void bad_access(const BadAccess& access) override;

 private:
  Findings& findings_;
};

}  // namespace shakedown::sim
