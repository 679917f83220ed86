// A ceiling that is seldom at its best, as on a shared machine. The harness must say so.
#include <chrono>
#include <thread>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

const auto sample = sd::Sample("A benchmark whose ceiling is unsteady");

void lesson(sd::Run& run) {
  std::vector<int> result{0};
  int readings = 0;
  sd::Benchmark(run, 4, sd::wall_clock)
      .version("the job", [&] { result[0] = 1; })
      .ceiling("fast one time in four",
               [&] { std::this_thread::sleep_for(std::chrono::milliseconds(++readings % 4 == 0 ? 0 : 50)); })
      .check_and_time([&] { result[0] = 0; },
                      [&](const std::string& name) { run.expect_equal(name, result, std::vector<int>{1}); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
