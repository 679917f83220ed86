// What the GPU's clock counts under --bench, for work that takes the GPU a known time.
#include <chrono>
#include <thread>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

const auto sample = sd::Sample("Time a kernel of a known length").needs(sd::Capability::asynchronous_launches);

void lesson(sd::Run& run) {
  const sd::DeviceBuffer<unsigned> unread(1);
  const sd::Stream other = sd::make_stream();
  const auto take_a_millisecond = [&](cudaStream_t stream) {
    sd::timing_lead_in<<<1, 1, 0, stream>>>(unread.get(), 0, 1'000'000);
  };
  const auto expect_time = [&](const std::string& name, const sd::Work& work, sd::Clock clock = sd::gpu_clock()) {
    sd::report_time(run, name, work, {}, clock);
    run.expect_near(name, &run.metrics().back().value, std::vector<double>{1}, {/*relative*/ 0, /*absolute*/ 0.5});
  };

  expect_time("in the stream that was named", [&] { take_a_millisecond(other); }, sd::gpu_clock(other));
  run.expect("the events timed it", run.gpu_clock());
  expect_time("in a stream that was not", [&] { take_a_millisecond(other); });
  expect_time("after a slow call", [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    take_a_millisecond(nullptr);
  });
  expect_time("with a synchronize", [&] {
    take_a_millisecond(nullptr);
    CUDA_CHECK(cudaDeviceSynchronize());
  });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
