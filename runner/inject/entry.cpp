// The library that the driver loads through CUDA_INJECTION64_PATH. This file is the glue between CUPTI and the rest.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <shakedown/library.hpp>
#include <shakedown/output_file.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "inject/cupti.hpp"
#include "inject/emulator.hpp"
#include "inject/fault_injector.hpp"
#include "protocol/settings.hpp"

namespace shakedown {
namespace {

constexpr std::uint32_t id_limit = 2048;  // CUDA 13.0 numbers its driver calls up to about 800

template <class Function>
Function cupti_function(const char* name) {
  static void* const library = [] {
    const Library loaded = load_toolkit_library("cupti");
    if (loaded.handle != nullptr) return loaded.handle;
    throw std::runtime_error(
        format("CUPTI won't load ({}). Install the toolkit's cuda-cupti package, or put its "
               "folder in LD_LIBRARY_PATH",
               loaded.error));
  }();
  void* function = dlsym(library, name);
  if (function == nullptr) throw std::runtime_error(format("CUPTI has no function {}", name));
  return reinterpret_cast<Function>(function);
}

void check_subscription(int error) {
  if (error == 0) return;
  if (error == cupti::multiple_subscribers) {
    throw std::runtime_error("a profiler or compute-sanitizer holds CUPTI, which serves one tool at a time");
  }
  throw std::runtime_error(format("CUPTI refuses with error {}{}", error,
                                  error == cupti::insufficient_privileges ? ": on this machine it needs root" : ""));
}

class Injection {
 public:
  explicit Injection(Journal& journal) {
    const std::string board = environment_text(board_facts_variable);
    const std::string fault = environment_text(injected_error_variable);
    const bool auditing = !environment_text(audit_variable).empty();
    const auto need_frequent_calls = [this] { std::call_once(frequent_, [&] { enable_known(/*frequent=*/true); }); };
    if (!board.empty()) emulator_.emplace(facts_from_text(board), journal, need_frequent_calls);
    if (!fault.empty()) injector_.emplace(InjectedError::from_text(fault), journal);
    if (auditing) {
      emulator_.emplace(std::nullopt, journal, need_frequent_calls);
      injector_.emplace(std::nullopt, journal);
    }

    const auto name_of = cupti_function<cupti::GetCallbackName>("cuptiGetCallbackName");
    check_subscription(cupti_function<cupti::Subscribe>("cuptiSubscribe")(&subscriber_, on_call, this));
    for (std::uint32_t id = 1; id < id_limit; ++id) {
      for (const cupti::Domain domain : {cupti::driver_api, cupti::runtime_api}) {
        const char* name = nullptr;
        if (name_of(domain, id, &name) != 0 || name == nullptr) continue;
        if (domain == cupti::driver_api) signatures_.at(id) = Signature::of(name);
        if (injector_) enable_(1, subscriber_, domain, id);
      }
    }
    check_subscription(enable_known(/*frequent=*/false));
  }

 private:
  int enable_known(bool frequent) const {
    for (std::uint32_t id = 1; id < id_limit; ++id) {
      const std::optional<Signature>& signature = signatures_.at(id);
      if (!signature || signature->is_frequent() != frequent) continue;
      const int error = enable_(1, subscriber_, cupti::driver_api, id);
      if (error != 0 && error != cupti::invalid_parameter) return error;  // that one is for a retired number
    }
    return 0;
  }

  static void on_call(void* self, cupti::Domain domain, std::uint32_t id, const cupti::CallbackData* data) {
    Injection& injection = *static_cast<Injection*>(self);
    const bool known = domain == cupti::driver_api && id < id_limit && injection.signatures_.at(id);
    const Signature* signature = known ? &*injection.signatures_.at(id) : nullptr;
    if (data->site == cupti::entering) return injection.enter(signature, *data);
    injection.leave(signature, static_cast<int*>(data->return_value));
  }

  void enter(const Signature* signature, const cupti::CallbackData& data) {
    if (emulator_ && signature != nullptr) pending = emulator_->enter(*signature, data.arguments);
    if (injector_) injector_->enter(plain_name(data.function_name), signature, data.arguments);
  }

  void leave(const Signature* signature, int* status) {
    if (injector_) injector_->leave(status);
    // Nothing is pending if another thread turned this callback on while the call was under way.
    if (signature != nullptr && pending) emulator_->leave(*std::exchange(pending, std::nullopt), *status);
  }

  static thread_local inline std::optional<Emulator::Pending> pending;

  cupti::EnableCallback enable_ = cupti_function<cupti::EnableCallback>("cuptiEnableCallback");
  void* subscriber_ = nullptr;
  std::array<std::optional<Signature>, id_limit> signatures_;
  std::once_flag frequent_;
  std::optional<Emulator> emulator_;
  std::optional<FaultInjector> injector_;
};

}  // namespace
}  // namespace shakedown

// Nothing that it makes is ever freed, because calls still come while the program exits.
// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name
extern "C" int InitializeInjection() {
  using namespace shakedown;
  Journal* journal = nullptr;
  try {
    journal = new Journal(environment_text(journal_variable));
    [[maybe_unused]] static const Injection* const injection = new Injection(*journal);
    journal->add({JournalEntry::Kind::attached});
    return 1;
  } catch (const std::exception& error) {
    // The driver ignores a failure here, and the program would run natively.
    if (journal != nullptr) journal->add({JournalEntry::Kind::error, "", "", error.what()});
    write_all(STDERR_FILENO, format("shakedown: can't attach to this program: {}\n", error.what()));
    _exit(exit_not_emulated);
  }
}
