// cudaMallocAsync and cudaFreeAsync are queued like kernels, and draw on a pool that keeps freed memory for reuse.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats in each allocation", /*quick*/ 6'000'011, /*bench*/ 1 << 26};
const auto sample = sd::Sample("The default pool: its release threshold, reuse across streams, trimming and counters")
                        .needs(sd::Capability::device_memory_pools)
                        .option(elements, sd::Scale::with_memory)
                        .when_simulated(elements, 600'011);

__global__ void square(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

struct Counters {
  uint64_t used = 0;      // handed out to us
  uint64_t reserved = 0;  // taken from the GPU, whether handed out or not
};

Counters show_counters(cudaMemPool_t pool, const char* moment) {
  Counters counters;
  CUDA_CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &counters.used));
  CUDA_CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &counters.reserved));
  std::printf("%-44s used %8s, reserved %8s\n", moment, sd::size_text(counters.used).c_str(),
              sd::size_text(counters.reserved).c_str());
  return counters;
}

// Queues a job that needs scratch memory. The host doesn't wait at any point, not even for the free.
const void* queue_fourth_powers(const sd::DeviceBuffer<float>& in, float* out, cudaStream_t stream) {
  const size_t count = in.size(), blocks = sd::divide_rounding_up(count, 256);
  float* scratch = nullptr;
  CUDA_CHECK(cudaMallocAsync(&scratch, in.bytes(), stream));
  square<<<blocks, 256, 0, stream>>>(in, scratch, count);
  square<<<blocks, 256, 0, stream>>>(scratch, out, count);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFreeAsync(scratch, stream));
  return scratch;
}

std::vector<float> fourth_powers(const std::vector<float>& values) {
  return sd::squares_of(sd::squares_of(values.data(), values.size()).data(), values.size());
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements);
  const std::vector<float> a = sd::random_values(count), b = sd::random_values(count);
  const sd::DeviceBuffer<float> in_a(a), in_b(b), out_a(count), out_b(count);
  const sd::Stream first = sd::make_stream(), second = sd::make_stream();
  cudaMemPool_t pool = nullptr;  // the device's own: we don't destroy it
  CUDA_CHECK(cudaDeviceGetDefaultMemPool(&pool, run.device()));

  // 1. At first the pool gives its free memory back at every synchronize, and must fetch it again the next time.
  queue_fourth_powers(in_a, out_a, first);
  CUDA_CHECK(cudaStreamSynchronize(first));
  run.expect("a freed allocation no longer counts as used", show_counters(pool, "threshold 0, after a job:").used == 0);
  run.expect_equal("a job with scratch memory", out_a.to_host(), fourth_powers(a));

  // 2. The release threshold is how much it may keep.
  uint64_t keep_everything = UINT64_MAX;
  CUDA_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
  out_a.poison();
  const void* first_scratch = queue_fourth_powers(in_a, out_a, first);

  // 3. Another stream can have the same memory at once, if it is sure to come after the free. An event proves that.
  const sd::Event freed = sd::make_event();
  CUDA_CHECK(cudaEventRecord(freed, first));
  CUDA_CHECK(cudaStreamWaitEvent(second, freed));
  const void* second_scratch = queue_fourth_powers(in_b, out_b, second);
  std::printf("The second stream got %s.\n",
              second_scratch == first_scratch ? "the first one's memory" : "other memory");
  run.expect_equal("the first stream's job", out_a.to_host(), fourth_powers(a));
  run.expect_equal("the second stream's job", out_b.to_host(), fourth_powers(b));

  const Counters kept = show_counters(pool, "threshold raised, after two jobs:");
  run.expect("the pool keeps the memory", kept.used == 0 && kept.reserved >= in_a.bytes());
  uint64_t most_used = 0;
  CUDA_CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most_used));
  run.expect("the high-water mark saw the scratch memory", most_used >= in_a.bytes());

  // 4. Trimming gives it back, for another library or process.
  CUDA_CHECK(cudaMemPoolTrimTo(pool, 0));
  run.expect("trimming releases memory", show_counters(pool, "trimmed:").reserved < kept.reserved);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
