// What one block does with its tile of keys, in every version: it loads them, counts their digits, and ranks them.
#pragma once

#include <cuda_runtime.h>

// A digit is one byte of a key. A block has one thread for each value of a digit.
constexpr unsigned digit_bits = 8, digits = 1 << digit_bits, passes = 32 / digit_bits;
constexpr unsigned threads = digits, warps = threads / 32;
constexpr unsigned per_thread = 32, tile_size = threads * per_thread;
constexpr unsigned whole_warp = 0xffffffff;

__device__ inline unsigned lane() { return threadIdx.x % 32; }
__device__ inline unsigned warp() { return threadIdx.x / 32; }

// One instruction picks byte `pass` of the key, and takes the other three bytes from the zero.
__device__ inline unsigned digit_of(unsigned key, unsigned pass) { return __byte_perm(key, 0, 0x4440 + pass); }

// A scan, as in prefixSum: the sum of the values of all earlier threads of the block. It holds barriers.
__device__ inline unsigned sum_before(unsigned value) {
  __shared__ __align__(16) unsigned warp_totals[warps];
  unsigned sum = value;
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(whole_warp, sum, distance);
    if (lane() >= distance) sum += earlier;
  }
  if (lane() == 31) warp_totals[warp()] = sum;
  __syncthreads();
  for (unsigned other = 0; other < warps; ++other) sum += other < warp() ? warp_totals[other] : 0;
  __syncthreads();  // the next call writes the totals again
  return sum - value;
}

// The lanes that agree with this one in a bit of their digits: `set ? votes : ~votes`, where `votes` is the ballot of
// `set`. It is in PTX because nvcc tests the bit twice if it is written in C++, and this is the sort's inner loop.
__device__ inline unsigned lanes_that_agree(unsigned digit, unsigned bit) {
  unsigned lanes = 0;
  asm volatile(
      "{ .reg .pred set;\n"
      "  setp.ne.u32 set, %1, 0;\n"
      "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
      "  @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(digit & bit));
  return lanes;
}

// One bit for each lane whose digit equals this lane's.
__device__ inline unsigned lanes_with(unsigned digit) {
  unsigned same = whole_warp;
#pragma unroll
  for (unsigned bit = 1; bit < digits; bit *= 2) same &= lanes_that_agree(digit, bit);
  return same;
}

// One thread's share of a tile. Each warp has one stretch of the tile, and takes 32 keys of it at a time.
struct Keys {
  unsigned mine[per_thread];

  // The last tile is padded with the largest key. A stable sort leaves that padding past the end of the output.
  __device__ Keys(const unsigned* in, unsigned count, unsigned tile) {
    const unsigned first = tile * tile_size + warp() * 32 * per_thread + lane();
    const int left = static_cast<int>(count - first);
#pragma unroll
    for (int i = 0; i < static_cast<int>(per_thread); ++i)
      mine[i] = 32 * i < left ? (in + first)[ptrdiff_t{32} * i] : ~0U;
  }

  // This avoids digit_of on purpose. The compiler would keep all those digits for the ranking, and run out of
  // registers.
  __device__ void count_digits(unsigned pass, unsigned* counts) const {
#pragma unroll
    for (const unsigned key : mine) atomicAdd(&counts[(key >> (digit_bits * pass)) % digits], 1);
  }
};

// A counter for each warp and digit, in shared memory. It first counts the warp's keys with that digit, and later holds
// the place for the next of them. All threads must make the three calls, in this order.
struct Ranking {
  unsigned counters[warps][digits];

  // Thread d gets the number of keys in the tile whose digit is d.
  __device__ unsigned count(const Keys& keys, unsigned pass) {
    for (unsigned digit = lane(); digit < digits; digit += 32) counters[warp()][digit] = 0;
    __syncwarp();
    keys.count_digits(pass, counters[warp()]);
    __syncthreads();
    unsigned total = 0;
    for (const auto& of_warp : counters) total += of_warp[threadIdx.x];
    return total;
  }

  // Thread d gives the place for the tile's first key with digit d. Each warp's keys follow those of the warp before.
  __device__ void start_at(unsigned place) {
    for (auto& of_warp : counters) {
      const unsigned keys = of_warp[threadIdx.x];
      of_warp[threadIdx.x] = place;
      place += keys;
    }
    __syncthreads();
  }

  // Calls put(place, key) for each key. Keys with the same digit keep their order, which makes the pass stable.
  template <class Put>
  __device__ void place(const Keys& keys, unsigned pass, Put put) {
    const unsigned lanes_before = (1U << lane()) - 1, lanes_after = ~1U << lane();
#pragma unroll
    for (const unsigned key : keys.mine) {
      const unsigned digit = digit_of(key, pass), same = lanes_with(digit);
      unsigned& next = counters[warp()][digit];
      const unsigned place = next + __popc(same & lanes_before);
      __syncwarp();
      if ((same & lanes_after) == 0) next = place + 1;  // the last lane with this digit
      __syncwarp();
      put(place, key);
    }
  }
};
