// A graph holds copies as data: build them once, read them back, point them elsewhere, and replay them cheaply.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption copies{"copies", "4 KiB copies to replay", /*quick*/ 256, /*bench*/ 256, /*limit*/ 1 << 16};
const auto sample =
    sd::Sample("Copy nodes in 1D, 2D and 3D: build, read back, rebuild, retarget, replay").option(copies);

// Data goes host -> device -> device -> host. Every buffer's rows are `pitch` bytes apart, and the device pads them.
struct Route {
  cudaExtent extent;  // the width is in bytes
  size_t count;
  sd::PinnedPtr<float> in, out;
  sd::DevicePtr<void> owners[2];
  cudaPitchedPtr buffers[4]{};

  Route(size_t width, size_t height, size_t depth)
      : extent{width * sizeof(float), height, depth},
        count(width * height * depth),
        in(sd::make_pinned<float>(count)),
        out(sd::make_pinned<float>(count)) {
    buffers[0] = {in, extent.width, extent.width, height};
    for (int i : {1, 2}) {
      CUDA_CHECK(cudaMalloc3D(&buffers[i], extent));
      *owners[i - 1].out() = buffers[i].ptr;
    }
    buffers[3] = {out, extent.width, extent.width, height};
  }

  // Fresh input and poison everywhere else, so that nothing left from an earlier launch can pass.
  void check(sd::Run& run, const std::string& what, cudaGraphExec_t exec) const {
    const std::vector<float> expected = sd::random_values(count);
    std::copy(expected.begin(), expected.end(), in.get());
    sd::poison(out.get(), count);
    for (int i : {1, 2}) CUDA_CHECK(cudaMemset3D(buffers[i], sd::poison_byte, extent));
    CUDA_CHECK(cudaGraphLaunch(exec, cudaStreamLegacy));  // the stream that the memsets are in
    CUDA_CHECK(cudaStreamSynchronize(cudaStreamLegacy));
    run.expect_equal(what, out, expected);
  }
};

constexpr cudaMemcpyKind directions[3] = {cudaMemcpyHostToDevice, cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToHost};

// One struct describes a copy of any shape: 2D is a depth of 1, and 1D is also a height of 1.
cudaMemcpy3DParms copy_of(const Route& route, int hop) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = route.buffers[hop];
  copy.dstPtr = route.buffers[hop + 1];
  copy.extent = route.extent;
  copy.kind = directions[hop];
  return copy;
}

// 1. Build: each node names the nodes that must finish before it.
sd::Graph build(const Route& route) {
  sd::Graph graph;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  cudaGraphNode_t nodes[3];
  for (int hop = 0; hop < 3; ++hop) {
    const cudaMemcpy3DParms copy = copy_of(route, hop);
    const cudaGraphNode_t* before = hop == 0 ? nullptr : &nodes[hop - 1];
    CUDA_CHECK(cudaGraphAddMemcpyNode(&nodes[hop], graph, before, hop == 0 ? 0 : 1, &copy));
  }
  return graph;
}

// 2. Capture: the same graph, recorded from ordinary stream calls. Nothing is copied yet.
sd::Graph capture(const Route& route) {
  const sd::Stream stream = sd::make_stream();
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int hop = 0; hop < 3; ++hop) {
    const cudaMemcpy3DParms copy = copy_of(route, hop);
    const cudaPitchedPtr from = copy.srcPtr, to = copy.dstPtr;
    const cudaExtent size = copy.extent;
    if (size.depth > 1) {
      CUDA_CHECK(cudaMemcpy3DAsync(&copy, stream));
    } else if (size.height > 1) {
      CUDA_CHECK(cudaMemcpy2DAsync(to.ptr, to.pitch, from.ptr, from.pitch, size.width, size.height, copy.kind, stream));
    } else {
      CUDA_CHECK(cudaMemcpyAsync(to.ptr, from.ptr, size.width, copy.kind, stream));
    }
  }
  sd::Graph graph;
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.out()));
  return graph;
}

// 3. Read back: a graph of copies is no more than its nodes' parameters, and its edges.
struct Plan {
  std::vector<cudaMemcpy3DParms> copies;
  std::vector<std::pair<size_t, size_t>> edges;  // as indices into `copies`
};

Plan read_back(cudaGraph_t graph) {
  size_t node_count = 0, edge_count = 0;  // with null arrays, these calls only count
  CUDA_CHECK(cudaGraphGetNodes(graph, nullptr, &node_count));
  CUDA_CHECK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edge_count));
  std::vector<cudaGraphNode_t> nodes(node_count), from(edge_count), to(edge_count);
  CUDA_CHECK(cudaGraphGetNodes(graph, nodes.data(), &node_count));
  CUDA_CHECK(cudaGraphGetEdges(graph, from.data(), to.data(), nullptr, &edge_count));

  Plan plan;
  for (cudaGraphNode_t node : nodes) CUDA_CHECK(cudaGraphMemcpyNodeGetParams(node, &plan.copies.emplace_back()));
  const auto index = [&](cudaGraphNode_t node) { return std::find(nodes.begin(), nodes.end(), node) - nodes.begin(); };
  for (size_t i = 0; i < edge_count; ++i) plan.edges.emplace_back(index(from[i]), index(to[i]));
  return plan;
}

sd::Graph rebuild(const Plan& plan) {
  sd::Graph graph;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  std::vector<cudaGraphNode_t> nodes;
  for (const cudaMemcpy3DParms& copy : plan.copies) {
    CUDA_CHECK(cudaGraphAddMemcpyNode(&nodes.emplace_back(), graph, nullptr, 0, &copy));
  }
  for (const auto& [from, to] : plan.edges) {
    CUDA_CHECK(cudaGraphAddDependencies(graph, &nodes[from], &nodes[to], nullptr, 1));
  }
  return graph;
}

// Whether the plan is the route's three copies, with their directions, and each before the next.
bool follows(const Plan& plan, const Route& route) {
  const auto is_hop = [&](size_t index, int hop) {
    const cudaMemcpy3DParms a = plan.copies[index], b = copy_of(route, hop);
    return a.kind == b.kind && a.srcPtr.ptr == b.srcPtr.ptr && a.dstPtr.ptr == b.dstPtr.ptr &&
           a.extent.width == b.extent.width && a.extent.height == b.extent.height && a.extent.depth == b.extent.depth;
  };
  const auto leads_on = [&](int hop) {
    return std::any_of(plan.edges.begin(), plan.edges.end(),
                       [&](const auto& edge) { return is_hop(edge.first, hop) && is_hop(edge.second, hop + 1); });
  };
  return plan.copies.size() == 3 && plan.edges.size() == 2 && leads_on(0) && leads_on(1);
}

void round_trip(sd::Run& run, const std::string& shape, const Route& route) {
  const sd::Step step(shape);
  route.check(run, shape + ", built", sd::instantiate(build(route)));
  const sd::Graph rebuilt = rebuild(read_back(capture(route)));
  run.expect(shape + ", rebuilt from a capture, has the same copies and directions",
             follows(read_back(rebuilt), route));
  route.check(run, shape + ", rebuilt", sd::instantiate(rebuilt));
}

// 4. Retarget: change a node of an instantiated graph, which is far cheaper than instantiating again.
void retarget(sd::Run& run) {
  const sd::Step step("retarget");
  const size_t count = 1003, bytes = count * sizeof(float);
  const std::vector<float> values = sd::random_values(count), zeros(count);
  const sd::DeviceBuffer<float> source(values), old_target(zeros), new_target(count);

  sd::Graph graph;
  cudaGraphNode_t node = nullptr;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  CUDA_CHECK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, old_target, source, bytes, cudaMemcpyDeviceToDevice));
  sd::GraphExec exec;
  CUDA_CHECK(cudaGraphInstantiate(exec.out(), graph));
  CUDA_CHECK(cudaGraphExecMemcpyNodeSetParams1D(exec, node, new_target, source, bytes, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaGraphLaunch(exec, cudaStreamLegacy));
  run.expect_equal("the new target has the copy", new_target.to_host(), values);
  run.expect_equal("the old target is untouched", old_target.to_host(), zeros);
}

// 5. Replay: a small copy costs more to launch than to do. A graph is launched once, and its chains run concurrently.
void replay(sd::Run& run) {
  const size_t copy_count = run.value(copies), piece = 1024, piece_bytes = piece * sizeof(float);
  const std::vector<float> values = sd::random_values(copy_count * piece);
  const sd::DeviceBuffer<float> from(values), to(values.size());
  const sd::Stream stream = sd::make_stream();
  const cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;

  const auto graph_of = [&](size_t chains) {
    sd::Graph graph;
    CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
    std::vector<cudaGraphNode_t> nodes(copy_count);
    for (size_t i = 0; i < copy_count; ++i) {
      const cudaGraphNode_t* before = i < chains ? nullptr : &nodes[i - chains];
      CUDA_CHECK(cudaGraphAddMemcpyNode1D(&nodes[i], graph, before, i < chains ? 0 : 1, to + i * piece,
                                          from + i * piece, piece_bytes, kind));
    }
    return sd::instantiate(graph);
  };
  const sd::GraphExec one_chain = graph_of(1), sixteen_chains = graph_of(16);
  const auto stream_loop = [&] {
    for (size_t i = 0; i < copy_count; ++i) {
      CUDA_CHECK(cudaMemcpyAsync(to + i * piece, from + i * piece, piece_bytes, kind, stream));
    }
  };

  sd::Benchmark(run, to.bytes(), sd::wall_clock)
      .version("loop of stream copies", stream_loop)
      .version("graph, one chain", [&] { CUDA_CHECK(cudaGraphLaunch(one_chain, stream)); })
      .version("graph, 16 chains", [&] { CUDA_CHECK(cudaGraphLaunch(sixteen_chains, stream)); })
      .ceiling("one copy of it all", [&] { CUDA_CHECK(cudaMemcpyAsync(to, from, to.bytes(), kind, stream)); })
      .check_and_time([&] { to.poison(); },
                      [&](const std::string& version) { run.expect_equal(version, to.to_host(), values); });
}

void lesson(sd::Run& run) {
  round_trip(run, "1D", Route(10'007, 1, 1));
  round_trip(run, "2D", Route(101, 37, 1));
  round_trip(run, "3D", Route(101, 37, 5));
  retarget(run);
  replay(run);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
