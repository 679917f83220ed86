#include "runtime/host_functions.hpp"

#include "runtime/capture.hpp"
#include "runtime/idle_host.hpp"
#include "runtime/program_end.hpp"
#include "runtime/streams.hpp"

namespace shakedown::sim::runtime {
namespace {

// Unlike a host function, a callback is also called after a fault.
class CallbackWork : public Work {
 public:
  CallbackWork(cudaStream_t stream, cudaStreamCallback_t callback, void* user_data)
      : Work(cudaGraphNodeTypeHost), stream_(stream), callback_(callback), user_data_(user_data) {
    watch_for_idle_host();
  }

  void run(const Operation& /*operation*/) const override { call_back(); }
  void abandon() const override { call_back(); }

 private:
  void call_back() const {
    if (!program_has_ended()) callback_(stream_, sticky_error(), user_data_);
  }

  cudaStream_t stream_;
  cudaStreamCallback_t callback_;
  void* user_data_;
};

}  // namespace

HostWork::HostWork(const cudaHostNodeParams& its_parameters) : Work(cudaGraphNodeTypeHost), parameters(its_parameters) {
  require(parameters.fn != nullptr);
  watch_for_idle_host();
}

void HostWork::run(const Operation& /*operation*/) const {
  if (!program_has_ended()) parameters.fn(parameters.userData);
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user_data) {
  return api_call(__func__, [&] {
    submit(*stream_of(stream), std::make_shared<HostWork>(cudaHostNodeParams{function, user_data}));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* user_data, unsigned flags) {
  return api_call(__func__, [&] {
    require(callback != nullptr && flags == 0);
    const StreamPtr target = stream_of(stream);
    refuse_if_capturing(*target);
    submit(*target, std::make_shared<CallbackWork>(stream, callback, user_data));
  });
}
