// Functions of the host that a stream or a graph calls in its turn. They run on the thread that waits for them.
#pragma once

#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

class HostWork : public Work {
 public:
  explicit HostWork(const cudaHostNodeParams& its_parameters);
  void run(const Operation& operation) const override;

  const cudaHostNodeParams parameters;
};

}  // namespace shakedown::sim::runtime
