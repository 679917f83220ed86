// Holds attributes.def against the toolkit's cuda.h.
#include <cuda.h>

#include "sandbox.hpp"

namespace shakedown {
namespace {

using Attributes = Sandbox;

// As text, since an older toolkit has no name for the newer attributes.
TEST_F(Attributes, HaveTheDriversNumbers) {
  const std::string header = read(CUDA_INCLUDE_DIR "/cuda.h");
  const auto check = [&](int number, const std::string& name) {
    if (number >= CU_DEVICE_ATTRIBUTE_MAX) return;
    EXPECT_THAT(header, testing::ContainsRegex("CU_DEVICE_ATTRIBUTE_" + name + " *= *" + std::to_string(number) + ","));
  };
#define SHAKEDOWN_ATTRIBUTE(name, number, cuda_name, kind) check(static_cast<int>(Attribute::name), #cuda_name);
#include <shakedown/attributes.def>
#undef SHAKEDOWN_ATTRIBUTE
}

}  // namespace
}  // namespace shakedown
