// The files that a report is written to, one for each format that the user asked for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <shakedown/command_line.hpp>
#include <shakedown/output_file.hpp>

#include "report.hpp"

namespace shakedown {

struct Format;

class ReportFiles {
 public:
  static void add_options(CommandLine& line);
  // Throws a UsageError for a path that can't be written, or that is named twice.
  explicit ReportFiles(const CommandLine& line);

  // A failure here is left for `save_final` to report: the disk may have room again by then.
  void save_progress(const Report& report) const;
  // Tries every file, and returns what went wrong.
  std::vector<std::string> save_final(const Report& report) const;

 private:
  struct Target {
    const Format* format;
    std::unique_ptr<OutputFile> file;
  };
  std::vector<Target> targets_;
};

}  // namespace shakedown
