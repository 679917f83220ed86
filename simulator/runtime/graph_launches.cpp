// Instantiated graphs: their launches and their updates.
#include "runtime/capture.hpp"
#include "runtime/copies.hpp"
#include "runtime/graph_nodes.hpp"
#include "runtime/pools.hpp"

namespace shakedown::sim::runtime {
namespace {

struct Executable : Object {
  Graph graph;
  bool frees_on_launch = false;
  VectorClock last_launch;  // each launch waits for the one before, in whatever stream
};

std::shared_ptr<Executable> executable_of(cudaGraphExec_t handle) {
  return object_of<Executable>(handle, cudaErrorInvalidValue);
}

Node& node_in(cudaGraphExec_t exec, cudaGraphNode_t node) {
  Graph& graph = executable_of(exec)->graph;
  return graph.nodes[graph.index_of(node)];
}

void instantiate(cudaGraphExec_t* handle, cudaGraph_t graph, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) not_simulated("cudaGraphInstantiateFlagDeviceLaunch");
  require((flags & ~(cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority)) == 0);
  const auto executable = std::make_shared<Executable>();
  executable->graph = *graph_of(graph);
  executable->graph.in_order();
  executable->frees_on_launch = (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  give_handle(handle, executable);
}

void launch_graph(Executable& executable, Stream& stream) {
  refuse_if_capturing(stream);
  VectorClock after = next_waits_for(stream);
  after.join(executable.last_launch);
  // What an earlier launch allocated must be freed first.
  for (const Node& node : executable.graph.nodes) {
    if (node.work->type != cudaGraphNodeTypeMemAlloc) continue;
    Buffer& buffer = static_cast<const LifetimeWork&>(*node.work).buffer;
    require(!buffer.live || executable.frees_on_launch);
    if (buffer.live) after = free_work(buffer)->start(after, stream.name);
  }
  executable.last_launch = executable.graph.start(after, stream.name);
  extend(stream, executable.last_launch);
}

// Nodes are paired in the order in which they were added, as a second run of the same code adds them.
cudaGraphExecUpdateResultInfo compare_for_update(const Graph& old, const Graph& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (std::size_t index = 0; index < fresh.nodes.size(); ++index) {
    const Node &before = old.nodes[index], &now = fresh.nodes[index];
    if (before.after != now.after) return {cudaGraphExecUpdateErrorTopologyChanged, now.handle, nullptr};
    if (before.work->type != now.work->type) return {cudaGraphExecUpdateErrorNodeTypeChanged, now.handle, nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

}  // namespace
}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return api_call(__func__, [&] { instantiate(exec, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return api_call(__func__, [&] { instantiate(exec, graph, flags); });
}

// Its launches stay queued.
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return api_call(__func__, [&] {
    executable_of(exec);
    remove_object(exec);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call(__func__, [&] {
    executable_of(exec);
    refuse_if_capturing(*stream_of(stream));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call(__func__, [&] { launch_graph(*executable_of(exec), *stream_of(stream)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return api_call(__func__, [&] {
    Graph& old = executable_of(exec)->graph;
    const Graph& fresh = *graph_of(graph);
    given(outcome) = compare_for_update(old, fresh);
    require(outcome->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    for (size_t index = 0; index < old.nodes.size(); ++index) old.nodes[index].work = fresh.nodes[index].work;
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
  return api_call(__func__, [&] {
    Node& target = node_in(exec, node);
    const cudaGraphNodeType type = target.work->type;
    require(type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy || type == cudaGraphNodeTypeMemset);
    target.enabled = enabled != 0;
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_in(exec, node), node_work(given(parameters))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return api_call(__func__, [&] { replace_work(node_in(exec, node), node_work(given(parameters))); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_in(exec, node), node_work(given(parameters))); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return api_call(__func__, [&] { replace_work(node_in(exec, node), node_work(given(parameters))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void* to, const void* from,
                                               size_t bytes, cudaMemcpyKind kind) {
  return api_call(__func__, [&] { replace_work(node_in(exec, node), node_work(linear_copy(to, from, bytes, kind))); });
}
