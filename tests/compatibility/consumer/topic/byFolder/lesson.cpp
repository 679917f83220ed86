#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to copy", 5, 1000};

void lesson(sd::Run& run) {
  const std::vector<float> values = sd::random_values(run.value(elements));
  run.expect_equal("the copy", sd::DeviceBuffer<float>(values).to_host(), values);
}

int main(int argc, char** argv) { return sd::Sample("Copy there and back").option(elements).main(argc, argv, lesson); }
