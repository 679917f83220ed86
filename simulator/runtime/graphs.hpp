// Graphs: their nodes, their edges, and how one is queued.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "runtime/handles.hpp"
#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

struct Node {
  cudaGraphNode_t handle = nullptr, cloned_from = nullptr;
  WorkPtr work;
  std::vector<std::size_t> after;  // the nodes that it waits for, by index
  bool enabled = true;
};

// A copy is a snapshot, since work never changes.
struct Graph : Object {
  // These refuse a node that the graph lacks.
  std::size_t index_of(cudaGraphNode_t handle) const;
  std::vector<std::size_t> indices_of(const cudaGraphNode_t* handles, std::size_t count) const;

  // For each node, whether it is one of these or one that they wait for.
  std::vector<bool> leading_to(const std::vector<cudaGraphNode_t>& handles) const;
  // Every node comes after those that it waits for. It refuses a cycle.
  std::vector<std::size_t> in_order() const;
  bool has_memory_nodes() const;
  // Queues every node, with no order but the edges, and gives the clock at the end of them all.
  VectorClock start(const VectorClock& after, const std::string& place) const;

  std::vector<Node> nodes;
};

// What a node's handle stands for.
struct NodePlace : Object {
  cudaGraph_t graph = nullptr;
  std::size_t index = 0;
};

std::shared_ptr<Graph> graph_of(cudaGraph_t handle);
Node& node_of(cudaGraphNode_t handle);
cudaGraphNode_t add_node(cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count, WorkPtr work);
void destroy_graph(cudaGraph_t handle);
// Edge data serves only programmatic dependent launch, which is not simulated.
void require_plain_edges(const cudaGraphEdgeData* edges, std::size_t count);

}  // namespace shakedown::sim::runtime
