// The files that a report is written to, one for each format that the user asked for.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <shakedown/command_line.hpp>
#include <shakedown/output_file.hpp>

#include "report/fleet.hpp"
#include "report/report.hpp"

namespace shakedown {

struct Format;

class ReportFiles {
 public:
  static void add_options(CommandLine& line);
  // Throws a UsageError for a path that can't be written, is named twice, or is one of `inputs`.
  ReportFiles(const CommandLine& line, const std::vector<std::string>& inputs);

  // A failure here is left for `save_final` to report: the disk may have room again by then.
  void save_progress(const Report& report) const;
  // Each tries every file, says on standard error what went wrong, and returns whether all were written.
  bool save_final(const Report& report) const;
  bool save_final(const Fleet& fleet) const;

 private:
  bool write_each(const std::function<std::string(const Format&)>& text_in) const;

  struct Target {
    const Format* format;
    std::unique_ptr<OutputFile> file;
  };
  std::vector<Target> targets_;
};

}  // namespace shakedown
