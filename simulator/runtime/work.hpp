// Something that a stream or a graph's node does. It is checked when it is made, and never changes.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "runtime/call.hpp"

namespace shakedown::sim::runtime {

class Work : public std::enable_shared_from_this<Work> {
 public:
  explicit Work(cudaGraphNodeType its_type, std::string its_name = current_call().name)
      : type(its_type), name(std::move(its_name)) {}
  virtual ~Work() = default;

  // Queues this to follow all that `after` holds, and gives the clock at its end. `place` is as in "stream 2".
  virtual VectorClock start(const VectorClock& after, const std::string& place) const;
  // Its turn has come.
  virtual void run(const Operation& /*operation*/) const {}
  // Its turn will never come, because of a finding.
  virtual void abandon() const {}
  // The memory of this computer that stays in use until it has run.
  virtual std::size_t held_bytes() const { return 0; }

  const cudaGraphNodeType type;
  const std::string name;
  const HostSite site = current_call().site;
};

using WorkPtr = std::shared_ptr<const Work>;

}  // namespace shakedown::sim::runtime
