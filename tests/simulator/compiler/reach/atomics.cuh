// The atomic functions, and cuda::atomic.
#pragma once

#include <cuda/atomic>

#include "check.cuh"

struct Totals {
  int lowest, difference;
  unsigned wrapped, bits;
  long long highest;
  double sum;
  cuda::atomic<float, cuda::thread_scope_device> largest;
  cuda::atomic<short> small;
  cuda::atomic<int*> pointer;
  int lock, guarded;
};

__global__ void update(Totals* totals) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMin(&totals->lowest, 5 - t);
  atomicSub_system(&totals->difference, 2);
  atomicInc(&totals->wrapped, 9);
  atomicOr(&totals->bits, 1U << t % 8);
  atomicMax(&totals->highest, (t - 3LL) * (1LL << 32));
  atomicAdd(&totals->sum, 0.25);
  totals->largest.fetch_max(t * 0.5f, cuda::memory_order_relaxed);
  totals->small -= 3;
  totals->pointer.fetch_add(1);

  const cuda::atomic_ref<int, cuda::thread_scope_device> lock(totals->lock);
  for (int free = 0; !lock.compare_exchange_weak(free, 1, cuda::memory_order_acquire); free = 0) {
  }
  totals->guarded += t;
  lock.store(0, cuda::memory_order_release);
}

__global__ void inspect(Tally* tally, Totals* totals) {
  CHECK(totals->lowest == -58 && totals->difference == -128 && totals->wrapped == 4 && totals->bits == 255);
  CHECK(totals->highest == 60LL << 32 && totals->sum == 16);
  CHECK(totals->largest.exchange(1) == 31.5f && totals->largest == 1 && totals->small.load() == -192);
  CHECK(reinterpret_cast<size_t>(totals->pointer.load()) == 64 * sizeof(int) && totals->guarded == 2016);

  __shared__ unsigned short word;
  word = 4;
  CHECK(atomicCAS_block(&word, 3, 9) == 4 && atomicCAS(&word, 4, 9) == 4 && word == 9);
}

void check_atomics(Tally* tally) {
  cuda::atomic<int> on_host(3);
  ++on_host;
  if (on_host.fetch_add(2) != 4 || on_host != 6) return;  // which leaves no check passed
  Totals* const totals = zeroed<Totals>(1);
  update<<<2, 32>>>(totals);
  inspect<<<1, 1>>>(tally, totals);
}
