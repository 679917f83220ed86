#include "report_files.hpp"

#include <array>
#include <filesystem>
#include <set>

#include "junit.hpp"

namespace shakedown {

struct Format {
  const char* option;
  const char* help;
  std::string (*write)(const Report& report);
  bool saved_as_results_come;
};

namespace {

constexpr std::array<Format, 2> formats{{
    {"json", "save the report there, as results come; - is standard output",
     [](const Report& report) { return report.json(); }, true},
    {"junit", "write JUnit XML there; - is standard output", junit_xml, false},
}};

}  // namespace

void ReportFiles::add_options(CommandLine& line) {
  for (const Format& format : formats) line.option(format.option, "FILE", format.help);
}

ReportFiles::ReportFiles(const CommandLine& line) {
  namespace fs = std::filesystem;
  std::set<fs::path> taken;
  for (const Format& format : formats) {
    const std::optional<std::string> path = line.value(format.option);
    if (!path) continue;
    std::error_code unresolved;
    const fs::path place = fs::weakly_canonical(fs::current_path() / *path, unresolved);
    if (!unresolved && place != "/dev/null" && !taken.insert(place).second) {
      throw UsageError("two reports can't both go to '" + *path + "'");
    }
    targets_.push_back({&format, std::make_unique<OutputFile>(*path)});
  }
}

void ReportFiles::save_progress(const Report& report) const {
  for (const Target& target : targets_) {
    // The others are saved at the start too, so that an earlier run's green file can't stand in for one that is killed.
    const bool due = target.format->saved_as_results_come || report.results.empty();
    try {
      if (due && target.file->replaceable()) target.file->write(target.format->write(report));
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): see the header
    }
  }
}

std::vector<std::string> ReportFiles::save_final(const Report& report) const {
  std::vector<std::string> problems;
  for (const Target& target : targets_) {
    try {
      target.file->write(target.format->write(report));
    } catch (const std::system_error& error) {
      problems.emplace_back(error.what());
    }
  }
  return problems;
}

}  // namespace shakedown
