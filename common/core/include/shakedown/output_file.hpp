// A file that the user named for output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace shakedown {

class OutputFile {
 public:
  // Throws a UsageError if `path` can't be written; a file that is there is left as it is.
  // "-" takes standard output for this file, and sends all else that the program prints to standard error.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // False for a pipe, a device or standard output, which take one write only.
  bool replaceable() const { return stream_ < 0; }

  // Replaces the file in one step that survives a power cut. Throws std::system_error.
  void write(std::string_view content) const;

 private:
  std::filesystem::path path_;
  int stream_ = -1;
};

// Writes all of `bytes`. On failure it returns false, with errno set.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace shakedown
