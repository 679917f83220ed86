// A file that the user named for output.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace shakedown {

// What a JSON output holds until its real content is known.
inline constexpr std::string_view incomplete_json = "{\"complete\": false}\n";

class OutputFile {
 public:
  // Throws a UsageError if `path` can't be written, is a program, or is being written by another process. A file that
  // is there is left as it is.
  // "-" takes standard output for this file, and sends all else that the program prints to standard error.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // False for a pipe, a device or standard output, which take one write only.
  bool replaceable() const { return stream_ < 0; }

  // Each of the following throws std::system_error.

  // Replaces the file in one step that survives a power cut. A file that can't be renamed over, such as a bind mount,
  // is overwritten instead.
  void write(std::string_view content) const;
  // Puts `placeholder` where an earlier run's result may be. Even on a full disk, that result is gone afterwards.
  // It does nothing to a stream.
  void mark_incomplete(std::string_view placeholder = incomplete_json) const;

  // Overwrites a part of what `write` last wrote. The change survives a power cut once `sync` has returned.
  void patch(std::size_t offset, std::string_view bytes) const;
  void sync() const;

 private:
  bool replace(std::string_view content) const;
  void overwrite(std::string_view content) const;
  void hold(int descriptor) const;
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  int stream_ = -1;
  mutable bool in_place_ = false;  // It has turned out that the file can't be renamed over.
  mutable bool patching_ = false;  // A patch is waiting for `sync`.
  mutable int held_ = -1;  // The file that was last written. Its lock tells other processes that the path is in use.
};

// Marks the plain file at `path` incomplete, if there is one. It is for a program that opens its output only later, and
// that reports any trouble with the file then.
void mark_earlier_file(const std::string& path);

// Writes all of `bytes`, and waits for room if the descriptor is non-blocking. On failure it returns false, with errno
// set. That is EINTR if the reader has stalled while a signal to stop is pending.
bool write_all(int descriptor, std::string_view bytes);

// SIGINT, SIGTERM, SIGQUIT or SIGHUP, if this process has blocked it and has been sent it. Otherwise 0.
int pending_stop_signal();

}  // namespace shakedown
