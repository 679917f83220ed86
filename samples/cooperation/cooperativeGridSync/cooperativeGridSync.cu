// In each step, a cell needs its neighbours from the step before, and some belong to other blocks.
//   a launch a step   the end of a kernel is the usual barrier for a whole grid
//   one launch        in a cooperative launch all blocks run at once, and so they can wait for each other
#include <cooperative_groups.h>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "cells in the ring", /*quick*/ 100'003, /*bench*/ 1 << 17};
constexpr sd::SizeOption step_count{"steps", "steps to take", /*quick*/ 50, /*bench*/ 1000};
const auto sample = sd::Sample("A barrier across the whole grid, inside one kernel")
                        .needs(sd::Capability::cooperative_launch)
                        .option(elements)
                        .option(step_count);

constexpr unsigned threads = 1024;  // the barrier's cost grows with the number of blocks

// A cell becomes the sum of itself and its two neighbours. The sums wrap around, so that no error ever fades.
struct Ring {
  const unsigned* start;
  unsigned *even, *odd;  // steps write to these in turn
  size_t count;

  __host__ __device__ unsigned* after(size_t step) const { return step % 2 == 0 ? even : odd; }

  __device__ void take(size_t step) const {
    const unsigned* old = step == 0 ? start : after(step - 1);
    for (size_t i = size_t{blockIdx.x} * threads + threadIdx.x; i < count; i += size_t{gridDim.x} * threads) {
      after(step)[i] = old[i == 0 ? count - 1 : i - 1] + old[i] + old[i + 1 == count ? 0 : i + 1];
    }
  }
};

__global__ void one_step(Ring ring, size_t step) { ring.take(step); }

__global__ void all_steps(Ring ring, size_t steps) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (size_t step = 0; step < steps; ++step) {
    ring.take(step);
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
  std::vector<unsigned> cells = sd::random_values<unsigned>(count);
  const sd::DeviceBuffer<unsigned> start(cells), even(count), odd(count);
  const std::vector<unsigned> expected = reference(std::move(cells), steps);
  Ring ring{start, even, odd, count};

  // A block that waits keeps its place, so the grid may have no more blocks than fit on the GPU at once.
  int blocks_on_each = 0, multiprocessors = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_on_each, all_steps, threads, 0));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, run.device()));
  const unsigned most_blocks = blocks_on_each * multiprocessors;
  const unsigned blocks = std::min<size_t>(most_blocks, sd::divide_rounding_up(count, threads));

  const auto launch_each_step = [&] {
    for (size_t step = 0; step < steps; ++step) one_step<<<blocks, threads>>>(ring, step);
  };
  const auto launch_once = [&] {
    void* arguments[] = {&ring, &steps};
    CUDA_CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(all_steps), blocks, threads, arguments));
  };
  const auto poison = [&] {
    even.poison();
    odd.poison();
  };
  sd::Benchmark(run, 2 * start.bytes() * steps)
      .version("a launch a step", launch_each_step)
      .version("one launch", launch_once)
      .check_and_time(poison, [&](const std::string& version) {
        run.expect_equal(version, sd::to_host(ring.after(steps - 1), count), expected);
      });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
