// The work of each kind of node, from the parameters that a program gives.
#pragma once

#include "runtime/graphs.hpp"

namespace shakedown::sim::runtime {

WorkPtr node_work(const cudaKernelNodeParams& parameters);
WorkPtr node_work(const cudaMemcpy3DParms& parameters);
WorkPtr node_work(const cudaMemsetParams& parameters);
WorkPtr node_work(const cudaHostNodeParams& parameters);

// A node keeps its kind for good.
void replace_work(Node& node, WorkPtr work);

}  // namespace shakedown::sim::runtime
