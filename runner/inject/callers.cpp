#include "inject/callers.hpp"

#include <execinfo.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

struct Search {
  std::uint64_t address;
  const char* file = nullptr;
  std::uint64_t base = 0;
};

// dladdr would do, but it also searches the symbols, which takes milliseconds in a large library.
int check_object(dl_phdr_info* object, std::size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = object->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || search.address - (object->dlpi_addr + segment.p_vaddr) >= segment.p_memsz)
      continue;
    search.file = object->dlpi_name;
    search.base = object->dlpi_addr;
    return 1;
  }
  return 0;
}

const std::string& program_path() {
  std::error_code ignored;
  static const auto& path = *new std::string(std::filesystem::read_symlink("/proc/self/exe", ignored));
  return path;
}

enum class Owner { go_between, nvidia_library, program };

Owner owner_of(std::uintptr_t code) {
  static auto& known = *new std::map<std::uintptr_t, Owner>;  // never freed: calls still come during exit
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto found = known.find(code); found != known.end()) return found->second;
  lock.unlock();  // looking takes the loader's lock

  const Place place = place_of(reinterpret_cast<const void*>(code));
  Owner owner = is_nvidia_library(place) ? Owner::nvidia_library : Owner::program;
  if (place.is_in("libcupti.") || place.is_in("libcuda.") || place.file == place_of(&mutex).file) {
    owner = Owner::go_between;
  }
  lock.lock();
  return known[code] = owner;
}

}  // namespace

bool Place::is_in(std::string_view library) const {
  return starts_with(std::string_view(file).substr(file.rfind('/') + 1), library);
}

Place place_of(const void* address) {
  Search search{reinterpret_cast<std::uint64_t>(address)};
  if (dl_iterate_phdr(check_object, &search) == 0) return {};
  return {*search.file == '\0' ? program_path() : search.file, search.address - search.base};
}

std::vector<Place> callers() {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  const std::string ours = place_of(frames[0]).file;
  std::vector<Place> places;
  for (int i = 1; i < count; ++i) {
    if (Place place = place_of(frames.at(i)); place.file != ours) places.push_back(std::move(place));
  }
  return places;
}

bool is_nvidia_library(const Place& place) {
  constexpr std::array<std::string_view, 12> names{"libcublas", "libcudnn",    "libcudss",    "libcufft",
                                                   "libcurand", "libcusolver", "libcusparse", "libcutensor",
                                                   "libnccl",   "libnpp",      "libnvinfer",  "libnvjpeg"};
  return std::any_of(names.begin(), names.end(), [&](std::string_view name) { return place.is_in(name); });
}

// Libraries ask on every step of a loop, so this unwinds no further than it must.
bool called_by_nvidia_library() {
  Owner owner = Owner::go_between;
  const auto visit = [](_Unwind_Context* frame, void* found) {
    Owner& frames_owner = *static_cast<Owner*>(found);
    frames_owner = owner_of(_Unwind_GetIP(frame));
    return frames_owner == Owner::go_between ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &owner);
  return owner == Owner::nvidia_library;
}

}  // namespace shakedown
