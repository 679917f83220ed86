// The emulator, with a stand-in for CUPTI and the driver. As with CUPTI, a call is reported only if its callback is on.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include <cuda.h>
#include <gmock/gmock.h>

#include "inject/emulator.hpp"

namespace shakedown::inject {

DeviceFacts board(const std::string& name);
inline const Emulator::Settings auditing{{}, {}, /*audit=*/true};

// An argument: a number, or a pointer.
struct Word {
  template <class T>
  Word(T given) {  // NOLINT(google-explicit-constructor): a call's arguments are written as a plain list
    if constexpr (std::is_pointer_v<T>) {
      value = reinterpret_cast<std::uint64_t>(given);
    } else {
      value = static_cast<std::uint64_t>(given);
    }
  }
  std::uint64_t value;
};

// The struct that CUPTI hands over for a driver call.
class PackedCall {
 public:
  // `words` are the first arguments, in the order of the call's prototype. The others are 0.
  PackedCall(std::string name, const std::vector<Word>& words);

  const std::string& name() const { return name_; }
  void* data() { return bytes_.data(); }
  Arguments arguments() { return {layout_, data()}; }
  std::size_t arguments_that_are_set() const;

 private:
  std::string name_;
  const CallLayout* layout_;
  alignas(8) std::array<char, 128> bytes_{};
};

class EmulatedDriver {
 public:
  explicit EmulatedDriver(Emulator::Settings settings);
  explicit EmulatedDriver(const std::string& board_name) : EmulatedDriver({board(board_name)}) {}
  EmulatedDriver(const EmulatedDriver&) = delete;
  EmulatedDriver& operator=(const EmulatedDriver&) = delete;
  ~EmulatedDriver();

  // Each returns what the program gets. `work` plays the driver or the runtime, and returns its status.
  using Work = std::function<int()>;
  int call(PackedCall& packed, const Work& work = {});
  int call(const std::string& name, const std::vector<Word>& words = {}, const Work& work = {});
  int call_runtime(const std::string& name, const Work& work);

  bool sees(const std::string& driver_call);
  // Each entry of that kind, as its subject and its call, with a space between them if it has both.
  std::vector<std::string> journal(JournalEntry::Kind kind) const;
  JournalEntries entries() const { return read_journal(path_); }

 private:
  const Route* active_route(Api api, const std::string& name);
  int traced(Api api, const std::string& name, void* arguments, const Work& work);

  std::string path_;
  Journal journal_;
  Emulator emulator_;
  std::mutex routes_mutex_;
  std::map<std::string, std::optional<Route>> routes_;
};

}  // namespace shakedown::inject
