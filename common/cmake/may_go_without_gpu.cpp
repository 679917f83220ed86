// Exits with 0 if a sample would be waived here for want of a GPU, and with 1 if it would run or fail.
// quickstart asks this before any library is installed, so it is built from the few files of the core that need none.
#include <shakedown/cuda_errors.hpp>
#include <shakedown/library.hpp>
#include <shakedown/platform.hpp>

namespace sd = shakedown;

namespace {

// A driver that is installed and broken is no reason to go without it.
bool driver_has_no_gpu() try {
  const sd::Library cuda = sd::load_library("libcuda.so.1");
  if (!cuda.installed) return true;
  const int started = sd::Symbol(cuda, "cuInit")(0U);
  if (started != 0) return started == sd::cuda_error::stub_library || started == sd::cuda_error::no_device;
  int count = 0;
  return sd::Symbol(cuda, "cuDeviceGetCount")(&count) == 0 && count == 0;
} catch (const sd::MissingSymbol&) {
  return false;
}

}  // namespace

int main() {
  if (sd::environment_requires_gpu()) return 1;
  const sd::Platform platform = sd::read_platform();
  return sd::gpus_hidden_on_purpose(platform) || (!sd::sign_of_a_gpu(platform) && driver_has_no_gpu()) ? 0 : 1;
}
