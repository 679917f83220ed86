#include "runtime/graph_nodes.hpp"

#include <utility>

#include "runtime/copies.hpp"
#include "runtime/devices.hpp"
#include "runtime/events.hpp"
#include "runtime/fills.hpp"
#include "runtime/host_functions.hpp"
#include "runtime/launches.hpp"
#include "runtime/pools.hpp"

namespace shakedown::sim::runtime {
namespace {

class ChildGraphWork : public Work {
 public:
  explicit ChildGraphWork(Graph child) : Work(cudaGraphNodeTypeGraph), child_(std::move(child)) {
    require(!child_.has_memory_nodes(), cudaErrorNotSupported);
    child_.in_order();
  }

  VectorClock start(const VectorClock& after, const std::string& place) const override {
    return child_.start(after, place);
  }

 private:
  Graph child_;
};

WorkPtr child_work(cudaGraph_t child) { return std::make_shared<ChildGraphWork>(*graph_of(child)); }
WorkPtr empty_work() { return std::make_shared<Work>(cudaGraphNodeTypeEmpty); }

WorkPtr any_node_work(cudaGraphNodeParams& parameters) {
  switch (parameters.type) {
    case cudaGraphNodeTypeKernel: return node_work(parameters.kernel);
    case cudaGraphNodeTypeMemcpy: return node_work(parameters.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return node_work(parameters.memset);
    case cudaGraphNodeTypeHost: return node_work(parameters.host);
    case cudaGraphNodeTypeGraph: return child_work(parameters.graph.graph);
    case cudaGraphNodeTypeEmpty: return empty_work();
    case cudaGraphNodeTypeWaitEvent: return event_wait_work(parameters.eventWait.event);
    case cudaGraphNodeTypeEventRecord: return event_record_work(parameters.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return allocation_node_work(parameters.alloc);
    case cudaGraphNodeTypeMemFree: return free_node_work(parameters.free.dptr);
    case cudaGraphNodeTypeConditional: not_simulated("A conditional node");
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait: not_simulated("A node for an external semaphore");
  }
  refuse(cudaErrorInvalidValue);
}

void give_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,
               WorkPtr work) {
  require(node != nullptr);
  *node = add_node(graph, after, count, std::move(work));
}

template <class Kind>
const Kind& work_at(cudaGraphNode_t node) {
  return given(dynamic_cast<const Kind*>(node_of(node).work.get()));
}

}  // namespace

WorkPtr node_work(const cudaKernelNodeParams& parameters) {
  return std::make_shared<KernelWork>(parameters, current_gpu());
}
WorkPtr node_work(const cudaMemcpy3DParms& parameters) { return std::make_shared<CopyWork>(parameters); }
WorkPtr node_work(const cudaMemsetParams& parameters) { return std::make_shared<FillWork>(parameters); }
WorkPtr node_work(const cudaHostNodeParams& parameters) { return std::make_shared<HostWork>(parameters); }

void replace_work(Node& node, WorkPtr work) {
  require(node.work->type == work->type);
  node.work = std::move(work);
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
  return api_call(__func__, [&] {
    require_plain_edges(edges, count);
    give_node(node, graph, after, count, any_node_work(given(parameters)));
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, node_work(given(parameters))); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api_call(__func__,
                  [&] { give_node(node, graph, after, count, node_work(linear_copy(to, from, bytes, kind))); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, empty_work()); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, child_work(child)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, cudaEvent_t event) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, event_record_work(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, event_wait_work(event)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* parameters) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, allocation_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* pointer) {
  return api_call(__func__, [&] { give_node(node, graph, after, count, free_node_work(pointer)); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api_call(__func__, [&] { given(type) = node_of(node).work->type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return api_call(__func__, [&] { given(parameters) = work_at<KernelWork>(node).parameters(); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_of(node), node_work(given(parameters))); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return api_call(__func__, [&] { given(parameters) = work_at<CopyWork>(node).parameters; });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* parameters) {
  return api_call(__func__, [&] { replace_work(node_of(node), node_work(given(parameters))); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return api_call(__func__, [&] { given(parameters) = work_at<FillWork>(node).parameters; });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_of(node), node_work(given(parameters))); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return api_call(__func__, [&] { given(parameters) = work_at<HostWork>(node).parameters; });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_of(node), node_work(given(parameters))); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
  return api_call(__func__, [&] { replace_work(node_of(node), node_work(linear_copy(to, from, bytes, kind))); });
}
