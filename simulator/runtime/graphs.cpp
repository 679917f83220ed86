#include "runtime/graphs.hpp"

#include <algorithm>
#include <utility>

namespace shakedown::sim::runtime {
namespace {

std::shared_ptr<NodePlace> place_of(cudaGraphNode_t handle) {
  return object_of<NodePlace>(handle, cudaErrorInvalidValue);
}

cudaGraphNode_t new_node_handle(cudaGraph_t graph, std::size_t index) {
  const auto place = std::make_shared<NodePlace>();
  place->graph = graph;
  place->index = index;
  return static_cast<cudaGraphNode_t>(add_object(place));
}

bool waits_directly(const Node& node, std::size_t index) {
  return std::find(node.after.begin(), node.after.end(), index) != node.after.end();
}

void drop_edge(Node& node, std::size_t index) {
  node.after.erase(std::remove(node.after.begin(), node.after.end(), index), node.after.end());
}

void change_edges(Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, std::size_t count, bool add) {
  require(count == 0 || (from != nullptr && to != nullptr));
  require(add || !graph.has_memory_nodes(), cudaErrorNotSupported);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = graph.index_of(from[i]);
    Node& second = graph.nodes[graph.index_of(to[i])];
    require(from[i] != to[i] && waits_directly(second, first) != add);
    if (add) {
      second.after.push_back(first);
    } else {
      drop_edge(second, first);
    }
  }
}

void destroy_node(cudaGraphNode_t handle) {
  const std::size_t gone = place_of(handle)->index;
  const std::shared_ptr<Graph> graph = graph_of(place_of(handle)->graph);
  require(!graph->has_memory_nodes(), cudaErrorNotSupported);
  graph->nodes.erase(graph->nodes.begin() + gone);
  remove_object(handle);
  for (std::size_t index = 0; index < graph->nodes.size(); ++index) {
    Node& node = graph->nodes[index];
    place_of(node.handle)->index = index;
    drop_edge(node, gone);
    for (std::size_t& earlier : node.after) earlier -= earlier > gone ? 1 : 0;
  }
}

void clone_graph(cudaGraph_t* handle, const Graph& original) {
  require(!original.has_memory_nodes(), cudaErrorNotSupported);
  const auto clone = std::make_shared<Graph>(original);
  give_handle(handle, clone);
  for (std::size_t index = 0; index < clone->nodes.size(); ++index) {
    Node& node = clone->nodes[index];
    node.cloned_from = std::exchange(node.handle, new_node_handle(*handle, index));
  }
}

// With no array this only counts. Otherwise it fills the array, with nulls past the last node.
void list_nodes(const std::vector<cudaGraphNode_t>& found, cudaGraphNode_t* array, cudaGraphEdgeData* edges,
                std::size_t& count) {
  for (std::size_t i = 0; array != nullptr && i < count; ++i) {
    array[i] = i < found.size() ? found[i] : nullptr;
    if (edges != nullptr) edges[i] = {};
  }
  count = array == nullptr ? found.size() : std::min(count, found.size());
}

template <class Test>
std::vector<cudaGraphNode_t> nodes_where(const Graph& graph, const Test& test) {
  std::vector<cudaGraphNode_t> found;
  for (const Node& node : graph.nodes) {
    if (test(node)) found.push_back(node.handle);
  }
  return found;
}

}  // namespace

std::size_t Graph::index_of(cudaGraphNode_t handle) const {
  const std::size_t likely = place_of(handle)->index;
  if (likely < nodes.size() && nodes[likely].handle == handle) return likely;
  // In a snapshot, the nodes of the original may have moved since.
  const auto found = std::find_if(nodes.begin(), nodes.end(), [&](const Node& node) { return node.handle == handle; });
  require(found != nodes.end());
  return found - nodes.begin();
}

std::vector<std::size_t> Graph::indices_of(const cudaGraphNode_t* handles, std::size_t count) const {
  require(handles != nullptr || count == 0);
  std::vector<std::size_t> indices(count);
  for (std::size_t i = 0; i < count; ++i) {
    require(std::find(handles, handles + i, handles[i]) == handles + i);
    indices[i] = index_of(handles[i]);
  }
  return indices;
}

std::vector<bool> Graph::leading_to(const std::vector<cudaGraphNode_t>& handles) const {
  std::vector<bool> reached(nodes.size());
  std::vector<std::size_t> to_visit = indices_of(handles.data(), handles.size());
  while (!to_visit.empty()) {
    const std::size_t index = to_visit.back();
    to_visit.pop_back();
    if (reached[index]) continue;
    reached[index] = true;
    for (const std::size_t earlier : nodes[index].after) to_visit.push_back(earlier);
  }
  return reached;
}

// Kahn's algorithm.
std::vector<std::size_t> Graph::in_order() const {
  std::vector<std::vector<std::size_t>> dependents(nodes.size());
  std::vector<std::size_t> unmet(nodes.size()), order;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    for (const std::size_t earlier : nodes[index].after) dependents[earlier].push_back(index);
    unmet[index] = nodes[index].after.size();
    if (unmet[index] == 0) order.push_back(index);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::size_t later : dependents[order[next]]) {
      if (--unmet[later] == 0) order.push_back(later);
    }
  }
  require(order.size() == nodes.size());
  return order;
}

bool Graph::has_memory_nodes() const {
  return std::any_of(nodes.begin(), nodes.end(), [](const Node& node) {
    return node.work->type == cudaGraphNodeTypeMemAlloc || node.work->type == cudaGraphNodeTypeMemFree;
  });
}

VectorClock Graph::start(const VectorClock& after, const std::string& place) const {
  std::vector<VectorClock> ends(nodes.size());
  VectorClock end = after;
  for (const std::size_t index : in_order()) {
    const Node& node = nodes[index];
    VectorClock& clock = ends[index] = after;
    for (const std::size_t earlier : node.after) clock.join(ends[earlier]);
    if (node.enabled) clock = node.work->start(clock, "node " + std::to_string(index) + " of a graph in " + place);
    end.join(clock);
  }
  return end;
}

std::shared_ptr<Graph> graph_of(cudaGraph_t handle) { return object_of<Graph>(handle, cudaErrorInvalidValue); }

Node& node_of(cudaGraphNode_t handle) {
  const std::shared_ptr<NodePlace> place = place_of(handle);
  return graph_of(place->graph)->nodes[place->index];
}

cudaGraphNode_t add_node(cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count, WorkPtr work) {
  Graph& target = *graph_of(graph);
  Node node{nullptr, nullptr, std::move(work), target.indices_of(after, count)};
  node.handle = new_node_handle(graph, target.nodes.size());
  return target.nodes.emplace_back(std::move(node)).handle;
}

void destroy_graph(cudaGraph_t handle) {
  for (const Node& node : graph_of(handle)->nodes) remove_object(node.handle);
  remove_object(handle);
}

void require_plain_edges(const cudaGraphEdgeData* edges, std::size_t count) {
  for (std::size_t i = 0; edges != nullptr && i < count; ++i) {
    if (edges[i].from_port != 0 || edges[i].to_port != 0 || edges[i].type != 0) not_simulated("A graph's edge data");
  }
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api_call(__func__, [&] {
    require(flags == 0);
    give_handle(graph, std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call(__func__, [&] { destroy_graph(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api_call(__func__, [&] { clone_graph(clone, *graph_of(graph)); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return api_call(__func__, [&] {
    const auto matches = nodes_where(*graph_of(clone), [&](const Node& node) { return node.cloned_from == original; });
    require(original != nullptr && !matches.empty());
    given(found) = matches.front();
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api_call(__func__, [&] { destroy_node(node); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return api_call(__func__, [&] {
    require_plain_edges(edges, count);
    change_edges(*graph_of(graph), from, to, count, /*add=*/true);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edges, size_t count) {
  return api_call(__func__, [&] {
    require_plain_edges(edges, count);
    change_edges(*graph_of(graph), from, to, count, /*add=*/false);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api_call(__func__, [&] {
    list_nodes(nodes_where(*graph_of(graph), [](const Node&) { return true; }), nodes, nullptr, given(count));
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api_call(__func__, [&] {
    const auto roots = nodes_where(*graph_of(graph), [](const Node& node) { return node.after.empty(); });
    list_nodes(roots, nodes, nullptr, given(count));
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return api_call(__func__, [&] {
    require((from == nullptr) == (to == nullptr));
    const std::vector<Node>& nodes = graph_of(graph)->nodes;
    std::vector<cudaGraphNode_t> firsts, seconds;
    for (const Node& node : nodes) {
      for (const size_t earlier : node.after) {
        firsts.push_back(nodes[earlier].handle);
        seconds.push_back(node.handle);
      }
    }
    size_t room = given(count);
    list_nodes(firsts, from, edges, room);
    list_nodes(seconds, to, nullptr, *count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return api_call(__func__, [&] {
    const Node& asked = node_of(node);
    const auto is_earlier = [&](const Node& other) { return waits_directly(asked, place_of(other.handle)->index); };
    list_nodes(nodes_where(*graph_of(place_of(node)->graph), is_earlier), nodes, edges, given(count));
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return api_call(__func__, [&] {
    const auto place = place_of(node);
    const auto is_later = [&](const Node& other) { return waits_directly(other, place->index); };
    list_nodes(nodes_where(*graph_of(place->graph), is_later), nodes, edges, given(count));
  });
}
