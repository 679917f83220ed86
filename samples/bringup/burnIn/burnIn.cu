// A burn-in keeps a GPU at full power, and checks that it still computes correctly. The kernels are in loads.hpp.
// Their reference comes from the host, since a faulty GPU could make the same mistake twice.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <shakedown/sample.hpp>

#include "diagnosis.hpp"
#include "loads.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption copies{"problems", "to keep in memory", /*quick*/ 9, /*bench*/ 2048, 1 << 16};
constexpr sd::Option seconds{"seconds", "keep the load up for this long", /*quick*/ 0, /*bench*/ 1};
const auto sample = sd::Sample("Load the tensor cores at full power, and check every result")
                        .needs(sd::Capability::real_gpu)
                        .option(copies, sd::Scale::with_memory)
                        .option(seconds)
                        .needs_gpu_alone()
                        .timeout(60);

// A circuit draws power when its bits change, so the inputs are random. They are whole numbers, and a float holds
// every whole number up to 2^24. As long as all partial sums stay below that, the right answer is exact.
void make_problem(Problem& problem) {
  constexpr int largest = 160;
  std::vector<int> values;  // A, and then B
  for (const uint32_t bits : sd::random_values<uint32_t>(size_t{2} * side * depth)) {
    const int size = 1 + static_cast<int>(bits / 2 % largest);  // A zero would hide an error in its factor.
    values.push_back(bits % 2 == 0 ? size : -size);
  }
  const int *a = values.data(), *b = a + size_t{side} * depth;
  for (int i = 0; i < side * depth; ++i) {
    problem.a[i / depth][i % depth] = __float2half(static_cast<float>(a[i]));
    problem.b[i / depth][i % depth] = __float2half(static_cast<float>(b[i]));
  }

  int largest_sum = 0;
  for (int i = 0; i < side * side; ++i) {
    const int row = i / side, column = i % side;
    int sum = 0;
    for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[column * depth + k];
    problem.expected[row][column] = static_cast<float>(repeats * sum);
    largest_sum = std::max(largest_sum, std::abs(sum));
  }
  const bool is_exact = repeats * largest_sum + depth * largest * largest <= 1 << 24;
  if (!is_exact) make_problem(problem);  // This is very rare.
}

// The host works out a few problems. Their copies fill more than the L2 cache, so the memory is under load too.
std::vector<Problem> make_problems(size_t count) {
  constexpr size_t distinct = 7;
  std::vector<Problem> problems(count);
  for (size_t i = 0; i < count; ++i) {
    if (i < distinct) {
      make_problem(problems[i]);
    } else {
      problems[i] = problems[i - distinct];
    }
  }
  return problems;
}

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

using Load = void (*)(const Problem*, unsigned, WrongSums*);

class Burner {
 public:
  explicit Burner(sd::Run& run) : run_(run), problems_(make_problems(run.value(copies))) {}

  // Runs some kernels of `blocks` blocks each, and returns their speed in TFLOP/s. It fails at a wrong sum,
  // and if a block has not checked its sums.
  double burn(Load load, unsigned blocks, int kernels) {
    const double start = now();
    for (int i = 0; i < kernels; ++i)
      load<<<blocks, threads>>>(problems_on_device_, problems_.size(), wrong_sums_on_device_);
    CUDA_CHECK(cudaGetLastError());
    wrong_sums_ = wrong_sums_on_device_.to_host().front();
    const double speed = teraflop_per_block * blocks * kernels / (now() - start);
    blocks_launched_ += size_t{blocks} * kernels;
    if (wrong_sums_.count > 0 || wrong_sums_.blocks_checked != blocks_launched_) give_verdict();
    return speed;
  }

  void give_verdict() {
    run_.metric(sd::metric_names::wrong_values, static_cast<double>(wrong_sums_.count), "");
    // Wrong inputs give wrong sums on a sound SM, so the inputs are checked first.
    if (const auto changed = find_changed_byte(problems_, problems_on_device_)) sd::fail(*changed);
    if (wrong_sums_.count > 0) sd::fail(describe(wrong_sums_));
    run_.expect_equal("blocks that checked their sums, with no wrong sum", &wrong_sums_.blocks_checked,
                      std::vector{blocks_launched_});
  }

  static constexpr double teraflop_per_block = 2e-12 * side * side * depth * repeats;

 private:
  sd::Run& run_;
  const std::vector<Problem> problems_;
  const sd::DeviceBuffer<Problem> problems_on_device_{problems_};
  const sd::DeviceBuffer<WrongSums> wrong_sums_on_device_{std::vector<WrongSums>(1)};
  WrongSums wrong_sums_{};
  unsigned long long blocks_launched_ = 0;
};

void lesson(sd::Run& run) {
  const double end = now() + static_cast<double>(run.value(seconds));
  Burner burner(run);

  // No attribute says whether a GPU has tensor cores: a GTX 1660 runs their instructions, but slowly. So both loads
  // are tried, and the faster one is taken. Code that was compiled for a GPU before Volta has only the plain load.
  const unsigned trial_blocks = 8 * sd::multiprocessors();
  const auto best_speed = [&](Load load) {
    double best = 0;
    for (int trial = 0; trial < 3; ++trial) best = std::max(best, burner.burn(load, trial_blocks, 1));
    return best;
  };
  cudaFuncAttributes compiled{};
  CUDA_CHECK(cudaFuncGetAttributes(&compiled, tensor_load));
  const double tensor_speed = compiled.ptxVersion >= 70 ? best_speed(tensor_load) : 0;
  const double plain_speed = best_speed(plain_load);
  const Load load = tensor_speed > plain_speed ? tensor_load : plain_load;
  std::printf("A short trial gave %.1f TFLOP/s on tensor cores and %.1f without, so the load is the %s one.\n",
              tensor_speed, plain_speed, load == tensor_load ? "tensor-core" : "plain");

  // A GPU that drives a display has a watchdog, which ends a kernel after a few seconds. These take about 20 ms.
  const double blocks_per_second = std::max(tensor_speed, plain_speed) / Burner::teraflop_per_block;
  const unsigned blocks = trial_blocks * (1 + static_cast<unsigned>(0.02 * blocks_per_second / trial_blocks));
  std::vector<double> speeds;
  while (now() < end || (run.value(seconds) > 0 && speeds.empty())) {
    speeds.push_back(burner.burn(load, blocks, /*kernels=*/12));
    run.progress({{sd::metric_names::throughput, speeds.back(), "TFLOP/s"}, {sd::metric_names::wrong_values, 0, ""}});
  }

  if (!speeds.empty()) {
    const double kernel_ms = 1e3 * Burner::teraflop_per_block * blocks / sd::median(speeds);
    std::printf("The load ran at a median of %.1f TFLOP/s, in kernels of %.0f ms.\n", sd::median(speeds), kernel_ms);
    run.metric(sd::metric_names::throughput, sd::median(speeds), "TFLOP/s");
    run.metric(sd::metric_names::spread, sd::spread_of(speeds), "ratio");
  }
  burner.give_verdict();
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
