#include "commands/report_files.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>

#include "formats/fleet_table.hpp"
#include "formats/html.hpp"
#include "formats/junit.hpp"
#include "formats/lava.hpp"
#include "formats/markdown.hpp"
#include "formats/tap.hpp"
#include "support/escape.hpp"

namespace shakedown {

struct Format {
  const char* option;
  const char* help;
  std::string (*write)(const Report& report);
  std::string (*write_fleet)(const Fleet& fleet);
  bool saved_as_results_come = false;
};

namespace {

template <std::string (*write)(const Report&)>
std::string host_by_host(const Fleet& fleet) {
  return write(fleet.as_report());
}

constexpr std::array<Format, 6> formats{{
    {"json", "save the report there; for each of these, - is standard output",
     [](const Report& report) { return report.json(); }, fleet_json, true},
    {"junit", "write JUnit XML there", junit_xml, host_by_host<junit_xml>},
    {"tap", "write TAP there", tap_text, host_by_host<tap_text>},
    {"lava", "write LAVA's test-case lines there", lava_text, host_by_host<lava_text>},
    {"markdown", "write a summary in Markdown there", markdown_summary, fleet_markdown},
    {"html", "write one self-contained web page there", html_page, fleet_html},
}};

}  // namespace

void ReportFiles::add_options(CommandLine& line) {
  for (const Format& format : formats) line.option(format.option, "FILE", format.help);
}

ReportFiles::ReportFiles(const CommandLine& line, const std::vector<std::string>& inputs) {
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
    for (const std::string& input : inputs) {
      if (fs::is_regular_file(*path, unresolved) && fs::equivalent(*path, input, unresolved)) {
        throw UsageError("'" + *path + "' is an input of this command, and would be overwritten");
      }
    }
    targets_.push_back({&format, std::make_unique<OutputFile>(*path)});
  }
}

void ReportFiles::save_progress(const Report& report) const {
  for (const Target& target : targets_) {
    // The others are saved at the start too, so that an earlier run's green file can't stand in for one that is killed.
    const bool due = target.format->saved_as_results_come || report.tallies.empty();
    try {
      if (due && target.file->replaceable()) target.file->write(target.format->write(report));
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): see the header
    }
  }
}

bool ReportFiles::save_final(const Report& report) const {
  return write_each([&](const Format& format) { return format.write(report); });
}

bool ReportFiles::save_final(const Fleet& fleet) const {
  return write_each([&](const Format& format) { return format.write_fleet(fleet); });
}

bool ReportFiles::write_each(const std::function<std::string(const Format&)>& text_in) const {
  bool all_written = true;
  for (const Target& target : targets_) {
    try {
      target.file->write(text_in(*target.format));
    } catch (const std::system_error& error) {
      write_all(STDERR_FILENO, "shakedown: " + one_line(error.what()) + "\n");
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace shakedown
