// Cache hints, and each way to copy asynchronously.
#pragma once

#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline_primitives.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "check.cuh"

__global__ void count_up(int* numbers) { __stcg(numbers + threadIdx.x, threadIdx.x); }

__global__ void copies(Tally* tally, const int* numbers) {
  const long t = threadIdx.x;
  const auto block = cooperative_groups::this_thread_block();
  CHECK(__ldg(numbers + t) == t && __ldcs(reinterpret_cast<const int4*>(numbers) + t).w == 4 * t + 3);
  CHECK(__ldg(reinterpret_cast<const signed char*>(numbers + 255)) == -1);

  __shared__ alignas(16) int tiles[4][64];
  if (t < 16) __pipeline_memcpy_async(&tiles[0][4 * t], numbers + 4 * t, 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  block.sync();
  CHECK(tiles[0][t] == (t % 4 == 3 ? 0 : t));

  cooperative_groups::memcpy_async(block, tiles[1], numbers + 1, sizeof tiles[1]);
  cooperative_groups::wait(block);
  CHECK(tiles[1][63 - t] == 64 - t);

  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (t == 0) init(&barrier, block.size());
  block.sync();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(block, tiles[0], numbers + round, sizeof tiles[0], barrier);
    barrier.arrive_and_wait();
    CHECK(tiles[0][63 - t] == 63 - t + round);
    barrier.wait(barrier.arrive());
  }

  auto own = cuda::make_pipeline();
  own.producer_acquire();
  cuda::memcpy_async(&tiles[0][t], numbers + 2 * t, sizeof(int), own);
  own.producer_commit();
  own.consumer_wait();
  CHECK(tiles[0][t] == 2 * t);
  own.consumer_release();

  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int batch = 0, fetched = 0; batch < 4; ++batch) {
    for (; fetched < 4 && fetched < batch + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[2 + fetched % 2], numbers + 64L * fetched, cuda::aligned_size_t<16>(256),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    CHECK(tiles[2 + batch % 2][63 - t] == 64 * batch + 63 - t);
    pipeline.consumer_release();
  }
}

void check_copies(Tally* tally) {
  int* const numbers = zeroed<int>(256);
  count_up<<<1, 256>>>(numbers);
  copies<<<1, 64>>>(tally, numbers);
}
