#include <shakedown/nvjitlink_calls.hpp>

#include <shakedown/text.hpp>

#include "late_binding.hpp"

namespace {

// Its symbols carry a version, and every release has those of its major version's first.
template <class... Arguments>
nvJitLinkResult forward(const char* name, Arguments... arguments) {
  static const shakedown::Library library = shakedown::load_toolkit_library("nvJitLink");
  const std::string symbol = shakedown::format("__{}_{}_0", name, SHAKEDOWN_TOOLKIT_VERSION / 1000);
  void* function = shakedown::find_function(library, symbol.c_str());
  return reinterpret_cast<nvJitLinkResult (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* linker, uint32_t option_count, const char** options) {
  return forward(__func__, linker, option_count, options);
}
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* linker) { return forward(__func__, linker); }
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle linker, nvJitLinkInputType type, const void* data, size_t size,
                                 const char* name) {
  return forward(__func__, linker, type, data, size, name);
}
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle linker) { return forward(__func__, linker); }
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle linker, size_t* size) {
  return forward(__func__, linker, size);
}
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle linker, char* log) { return forward(__func__, linker, log); }
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle linker, size_t* size) {
  return forward(__func__, linker, size);
}
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle linker, void* cubin) {
  return forward(__func__, linker, cubin);
}

namespace shakedown {

void check(nvJitLinkResult status, const CallSite& site) {
  if (status == NVJITLINK_SUCCESS) return;
  fail(Cause::cuda_error, format("{} gave nvJitLinkResult {}", site.text(), static_cast<int>(status)));
}

}  // namespace shakedown
