// The functions that kernels call and the simulator defines: printf, assert, malloc and free.
#include <cstdio>

#include "engine/handlers.hpp"
#include "engine/regions.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

constexpr std::size_t longest_string = std::size_t{1} << 20;

std::uint64_t argument(const Step& step, unsigned lane, std::size_t index) {
  if (index >= step.instruction.arguments.size()) stop(step, lane, Stop::bad_call, "with too few arguments");
  const Parameter parameter = step.instruction.arguments[index];
  std::uint64_t value = 0;
  std::memcpy(&value, &step.frame.memory[step.frame.parameter_offset(lane, parameter)],
              std::min(parameter.size, sizeof value));
  return value;
}

void give_result(const Step& step, unsigned lane, std::uint64_t value) {
  for (const Parameter result : step.instruction.results) {
    const std::size_t at = step.frame.parameter_offset(lane, result), bytes = std::min(result.size, sizeof value);
    std::memcpy(&step.frame.memory[at], &value, bytes);
    std::memset(&step.frame.memory_set[at], 1, bytes);
  }
}

template <class T>
T read_for_printing(const Step& step, unsigned lane, Address address) {
  Accesses accesses(step, lane, address, sizeof(T));
  accesses.next();
  const Access access = accesses.access();
  if (access.region.set != nullptr && access.region.set[position(access, lane)] == 0) {
    halt_at_unset(step, lane, Use::print, 0U);
  }
  T value;
  std::memcpy(&value, access.region.data + position(access, lane), sizeof value);
  return value;
}

std::string read_string(const Step& step, unsigned lane, Address address) {
  if (address == 0) return "(null)";
  std::string text;
  while (text.size() < longest_string) {
    const char next = read_for_printing<char>(step, lane, address + text.size());
    if (next == '\0') break;
    text += next;
  }
  return text;
}

// One thread's call of printf, whose arguments lie one after another in memory.
class Printer {
 public:
  Printer(const Step& step, unsigned lane) : step_(step), lane_(lane), next_argument_(argument(step, lane, 1)) {}

  int print() {
    const std::string pattern = read_string(step_, lane_, argument(step_, lane_, 0));
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const std::size_t end = pattern[at] == '%' ? pattern.find_first_not_of("#0- +.*123456789hlzjt", at + 1) : at;
      if (end == at || end == std::string::npos) {
        std::putchar(pattern[at]);
      } else {
        convert(pattern.substr(at, end - at), pattern[end]);
        at = end;
      }
    }
    return arguments_;
  }

 private:
  template <class T>
  T take() {
    const Address address = (next_argument_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    next_argument_ = address + sizeof(T);
    ++arguments_;
    return read_for_printing<T>(step_, lane_, address);
  }

  void convert(const std::string& start, char conversion) {
    std::string flags;
    for (const char c : start) {
      if (c == '*') flags += std::to_string(take<int>());
      if (std::strchr("*hlzjt", c) == nullptr) flags += c;
    }
    const bool is_integer = std::strchr("diouxX", conversion) != nullptr;
    if (is_integer && start.find_first_of("lzjt") != std::string::npos) {
      std::printf((flags + "ll" + conversion).c_str(), take<long long>());
    } else if (is_integer || conversion == 'c') {
      const std::size_t shortened = is_integer ? start.find('h') : std::string::npos;
      std::printf((flags + start.substr(std::min(shortened, start.size()), 2) + conversion).c_str(), take<int>());
    } else if (std::strchr("eEfFgGaA", conversion) != nullptr) {
      std::printf((flags + conversion).c_str(), take<double>());
    } else if (conversion == 's') {
      std::printf((flags + 's').c_str(), read_string(step_, lane_, take<Address>()).c_str());
    } else if (conversion == 'p') {
      std::printf((flags + 'p').c_str(), take<void*>());
    } else {
      std::printf("%s%c", conversion == '%' ? "" : start.c_str(), conversion);
    }
  }

  const Step& step_;
  unsigned lane_;
  Address next_argument_;
  int arguments_ = 0;
};

void call_printf(const Step& step) {
  for (const unsigned lane : Each(step.lanes)) give_result(step, lane, Printer(step, lane).print());
}

void call_assert_fail(const Step& step) {
  const unsigned lane = first_lane(step.lanes);
  stop(step, lane, Stop::assertion, read_string(step, lane, argument(step, lane, 0)));
}

void call_malloc(const Step& step) {
  Device& device = step.grid().device;
  const std::size_t heap_limit = std::max(step.grid().launch.heap_limit, device.heap_bytes);
  for (const unsigned lane : Each(step.lanes)) {
    const std::size_t bytes = argument(step, lane, 0);
    Allocation* allocation = nullptr;
    if (bytes != 0 && bytes <= heap_limit - device.heap_bytes) {
      allocation = device.memory.allocate(MemoryKind::device, bytes, step.grid().launch.gpu);
    }
    if (allocation != nullptr) {
      allocation->is_from_kernel = true;
      device.heap_bytes += bytes;
    }
    give_result(step, lane, allocation != nullptr ? allocation->address : 0);
  }
}

void call_free(const Step& step) {
  Device& device = step.grid().device;
  for (const unsigned lane : Each(step.lanes)) {
    const Address address = argument(step, lane, 0);
    if (address == 0) continue;
    Allocation* const allocation = device.memory.find(address);
    if (allocation == nullptr || !allocation->is_from_kernel || allocation->address != address) {
      stop(step, lane, Stop::bad_free, "that malloc did not give to a kernel");
    }
    if (allocation->freed) stop(step, lane, Stop::bad_free, "that is already freed");
    device.heap_bytes -= allocation->size;
    device.memory.release(*allocation);
  }
}

}  // namespace

Handler find_system_call(std::string_view name) {
  if (name == "vprintf") return call_printf;
  if (name == "__assertfail") return call_assert_fail;
  if (name == "malloc") return call_malloc;
  if (name == "free") return call_free;
  return nullptr;
}

}  // namespace shakedown::sim
