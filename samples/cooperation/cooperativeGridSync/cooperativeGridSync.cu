// In each step, a cell needs its neighbours from the step before, and some belong to other blocks.
//   a launch a step   the end of a kernel is the usual barrier for a whole grid
//   a graph           the same kernels, in a graph that is launched once
//   one launch        in a cooperative launch all blocks run at once, and so they can wait for each other
#include <cooperative_groups.h>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "cells, whose two ends are neighbours", /*quick*/ 100'003,
                                  /*bench*/ 1 << 17};
constexpr sd::SizeOption step_count{"steps", "steps to take", /*quick*/ 50, /*bench*/ 1000};
const auto sample = sd::Sample("A barrier across the whole grid, inside one kernel")
                        .needs(sd::Capability::cooperative_launch)
                        .option(elements)
                        .option(step_count)
                        .when_simulated(step_count, 12)
                        .workload(2);

constexpr unsigned threads = 1024;  // the barrier's cost grows with the number of blocks

// A cell becomes the sum of itself and its two neighbours. The sums wrap around, so that no error ever fades.
struct Cells {
  const unsigned* start;
  unsigned *even, *odd;  // steps write to these in turn
  size_t count;

  __host__ __device__ unsigned* after(size_t step) const { return step % 2 == 0 ? even : odd; }

  __device__ void update(size_t step) const {
    const unsigned* old = step == 0 ? start : after(step - 1);
    for (size_t i = size_t{blockIdx.x} * threads + threadIdx.x; i < count; i += size_t{gridDim.x} * threads) {
      after(step)[i] = old[i == 0 ? count - 1 : i - 1] + old[i] + old[i + 1 == count ? 0 : i + 1];
    }
  }
};

__global__ void one_step(Cells cells, size_t step) { cells.update(step); }

__global__ void all_steps(Cells cells, size_t steps) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (size_t step = 0; step < steps; ++step) {
    cells.update(step);
    grid.sync();  // every thread must get here, also one that has no cell
  }
}

std::vector<unsigned> reference(std::vector<unsigned> cells, size_t steps) {
  for (size_t step = 0; step < steps; ++step) {
    const unsigned first = cells.front();
    unsigned left = cells.back();
    for (size_t i = 0; i + 1 < cells.size(); ++i) left = std::exchange(cells[i], left + cells[i] + cells[i + 1]);
    cells.back() += left + first;
  }
  return cells;
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements);
  size_t steps = run.value(step_count);
  std::vector<unsigned> values = sd::random_values<unsigned>(count);
  const sd::DeviceBuffer<unsigned> start(values), even(count), odd(count);
  const std::vector<unsigned> expected = reference(std::move(values), steps);
  Cells cells{start, even, odd, count};

  // A block that waits stays on its SM, so the grid may have no more blocks than fit on the GPU at once.
  int blocks_per_sm = 0, sms = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, all_steps, threads, 0));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, run.device()));
  const unsigned most_blocks = blocks_per_sm * sms;
  const unsigned blocks = std::min<size_t>(most_blocks, sd::divide_rounding_up(count, threads));

  const sd::Stream stream = sd::make_stream();
  const auto launch_each_step = [&] {
    for (size_t step = 0; step < steps; ++step) one_step<<<blocks, threads, 0, stream>>>(cells, step);
  };

  sd::Graph graph;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_each_step();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.out()));
  const sd::GraphExec exec = sd::instantiate(graph);

  const auto launch_once = [&] {
    void* arguments[] = {&cells, &steps};
    CUDA_CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(all_steps), blocks, threads, arguments));
  };
  const auto poison = [&] {
    even.poison();
    odd.poison();
  };
  sd::Benchmark(run, sd::StepCount{steps})
      .version("a launch a step", launch_each_step)
      .version("a graph", [&] { CUDA_CHECK(cudaGraphLaunch(exec, stream)); })
      .version("one launch", launch_once)
      .check_and_time(poison, [&](const std::string& version) {
        run.expect_equal(version, sd::to_host(cells.after(steps - 1), count), expected);
      });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
