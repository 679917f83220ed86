#include "disk_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <tuple>
#include <utility>
#include <vector>

namespace fs = std::filesystem;

namespace {

// FNV-1a. It guards against accidents only: whoever can write to the folder chooses the code that runs.
std::string checksum(const std::string& bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string digits(16, '0');
  for (char& digit : digits) digit = "0123456789abcdef"[std::exchange(hash, hash >> 4) % 16];
  return digits;
}

// An entry is this, then the value, then the checksum of both. It holds the whole key, so two keys with one file name
// can't be mixed up.
std::string heading_for(const std::string& key) {
  return "program cache 1\n" + std::to_string(key.size()) + "\n" + key;
}

constexpr std::size_t checksum_size = 16;

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uintmax_t byte_limit)
    : folder_(std::move(folder)), byte_limit_(byte_limit) {}

fs::path DiskCache::file_for(const std::string& key) const { return folder_ / (checksum(key) + ".program"); }

std::optional<std::string> DiskCache::find(const std::string& key) const {
  const fs::path path = file_for(key);
  const std::string heading = heading_for(key);
  // Ask the open file for its size: the name may pass to a newer entry at any moment.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const auto size = static_cast<std::uintmax_t>(file.tellg());
  if (!file || size > byte_limit_ || size < heading.size() + checksum_size) return std::nullopt;

  std::string entry(size, '\0');
  file.seekg(0).read(entry.data(), static_cast<std::streamsize>(size));
  const std::string body = entry.substr(0, size - checksum_size);
  if (entry.substr(body.size()) != checksum(body) || body.compare(0, heading.size(), heading) != 0) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);  // marks it as used
  return body.substr(heading.size());
}

bool DiskCache::store(const std::string& key, const std::string& value) const {
  const std::string body = heading_for(key) + value;
  if (body.size() + checksum_size > byte_limit_) return false;
  std::error_code error;
  fs::create_directories(folder_, error);

  // Write under a name of our own, and then rename: a reader sees the old entry or the new, and never half of one.
  const fs::path path = file_for(key);
  std::string draft = path.string() + "-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  close(descriptor);
  std::ofstream file(draft, std::ios::binary);
  file << body << checksum(body);
  file.close();
  fs::last_write_time(draft, fs::file_time_type::clock::now(), error);  // by the same clock as in `find`
  if (file) fs::rename(draft, path, error);
  if (!file || error) {
    fs::remove(draft, error);
    return false;
  }
  evict_all_but(path);
  return true;
}

// Another process may be evicting too, so a file that has vanished is no error.
void DiskCache::evict_all_but(const fs::path& newest) const {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end; file.increment(error)) {
    std::error_code vanished;
    const std::string extension = file->path().extension();
    const fs::file_time_type used = file->last_write_time(vanished);
    const std::uintmax_t size = vanished ? 0 : file->file_size(vanished);
    if (vanished) continue;
    if (extension.rfind(".program-", 0) == 0 && used < long_ago) fs::remove(*file, vanished);  // its writer died
    if (extension != ".program") continue;
    total += size;
    if (file->path() != newest) entries.emplace_back(used, size, file->path());
  }

  std::sort(entries.begin(), entries.end());
  for (const auto& [used, size, path] : entries) {
    if (total <= byte_limit_) break;
    fs::remove(path, error);
    total -= size;
  }
}
