#include <algorithm>
#include <filesystem>

#include <shakedown/text.hpp>

#include "commands/commands.hpp"
#include "commands/report_files.hpp"
#include "commands/terminal.hpp"
#include "formats/console.hpp"
#include "formats/fleet_table.hpp"
#include "report/saved_report.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> reports_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".json") files.push_back(entry->path());
  }
  if (error) throw UsageError(format("can't read the folder '{}': {}", folder, error.message()));
  if (files.empty()) throw UsageError(format("the folder '{}' holds no .json file", folder));
  std::sort(files.begin(), files.end());
  return files;
}

int convert(const std::string& path, const ReportFiles& files, const std::string& runner) {
  const Report report = read_report(path);
  Terminal terminal;
  ConsoleStyle style{terminal.colour(), 0, runner};
  for (const Result& result : report.results) {
    style.name_width = std::clamp<std::size_t>(one_line(result.sample).size(), style.name_width, 80);
  }
  std::string text =
      format("{}, {}\n{}", one_line(report.machine.host), one_line(report.time), console_heading(report));
  for (const Result& result : report.results) text += console_result(report, result, style);
  terminal.print(text + console_summary(report, style));
  return files.save_final(report) && report.is_green() ? exit_passed : exit_failed;
}

int tabulate(const std::vector<std::string>& paths, const ReportFiles& files) {
  Fleet fleet;
  for (const std::string& path : paths) {
    std::optional<Report> report;
    try {
      report = read_report(path);
    } catch (const UsageError& error) {
      fleet.add_unreadable({path, path}, error.what());
    }
    if (report) fleet.add(path, *report);
  }
  Terminal().print(fleet_console(fleet));
  return files.save_final(fleet) && fleet.is_green() ? exit_passed : exit_failed;
}

}  // namespace

int report_command(int argc, const char* const* argv) {
  CommandLine line("shakedown report", "Turn a saved report into other formats, or many into one table.",
                   "FILE or FOLDER...");
  ReportFiles::add_options(line);
  line.parse(argc, argv);
  if (line.has("help")) {
    Terminal().print(line.help() +
                     "\nExit code: 0 if every report is complete and has no failure, 1 if not, 64 for bad usage.\n");
    return exit_passed;
  }
  std::vector<std::string> paths;
  for (const std::string& operand : line.operands()) {
    std::error_code ignored;
    const std::vector<std::string> found =
        fs::is_directory(operand, ignored) ? reports_in(operand) : std::vector{operand};
    paths.insert(paths.end(), found.begin(), found.end());
  }
  if (paths.empty()) throw UsageError("report needs a file that 'shakedown run --json' saved");
  const ReportFiles files(line, paths);
  return paths.size() == 1 && paths == line.operands() ? convert(paths.front(), files, argv[0])
                                                       : tabulate(paths, files);
}

}  // namespace shakedown
