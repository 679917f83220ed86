#include "commands/options.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <set>
#include <sstream>

#include <shakedown/needs_check.hpp>
#include <shakedown/number.hpp>
#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "board/catalog.hpp"
#include "board/limits.hpp"
#include "commands/commands.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary) {
  CommandLine line(program, summary, "[NAME or GLOB...]");
  line.option("exclude", "GLOB", "leave these samples out; may be repeated")
      .option("samples-dir", "DIR",
              "take the samples from there; may be repeated (default: 'samples' beside the runner)");
  return line;
}

std::vector<std::string> distinct_names(const CommandLine& line, const std::string& option) {
  std::vector<std::string> names;
  for (const std::string& name : line.values(option)) {
    if (name.empty()) throw UsageError(fmt::format("--{} was given an empty name", option));
    if (!contains(names, name)) names.push_back(name);
  }
  return names;
}

Selection read_selection(const CommandLine& line) {
  const std::vector<std::string> given = distinct_names(line, "samples-dir");
  return {given.empty() ? std::vector{beside_runner("samples")} : given, given.empty(), line.operands(),
          line.values("exclude")};
}

Injection injection_for(const std::string& board) {
  Injection injection;
  injection.library = beside_runner("helpers/libshakedown_inject.so");
  if (!board.empty()) {
    injection.play(find_profile_to_run(beside_runner("boards"), board));
    injection.redirector = beside_runner("helpers/libshakedown_redirect.so");
    const bool is_file = !names_a_board(beside_runner("boards"), board);
    injection.board_argument = is_file ? std::filesystem::absolute(board).string() : board;
  }
  injection.check_possible();
  return injection;
}

std::uint64_t parse_reserve(const std::string& text, const DeviceFacts& board) {
  if (board.memory_bytes == 0)
    throw UsageError(fmt::format("--reserve needs the board's memory, which {} doesn't give", board.name));
  char* unit_text = nullptr;
  const double amount = std::strtod(text.c_str(), &unit_text);
  const std::string_view unit = unit_text;
  const bool is_mebibytes = unit == "M" || unit == "MB" || unit == "MiB";
  const bool is_gibibytes = unit == "G" || unit == "GB" || unit == "GiB";
  const double bytes = amount * (is_gibibytes ? 1 << 30 : 1 << 20);
  const bool is_a_size = unit_text != text.c_str() && (is_mebibytes || is_gibibytes || text == "0");
  if (is_a_size && bytes >= 0 && bytes < static_cast<double>(board.memory_bytes))
    return static_cast<std::uint64_t>(bytes);
  throw UsageError(fmt::format("--reserve takes a size such as 0, 512MiB or 1.5GiB, below the board's {}, not '{}'",
                               size_text(board.memory_bytes), text));
}

std::string wanted_board(const CommandLine& line) {
  const std::optional<std::string> given = line.value("as");
  if (given && given->empty()) throw UsageError("--as needs a board's name, or a profile's file");
  return given.value_or(environment_text(board_name_variable));
}

CommandLine running_command_line(const std::string& program, const std::string& summary, const char* timeout_help) {
  CommandLine line = selecting_command_line(program, summary);
  line.option("device", "N|all", "the GPU to test; may be repeated, or be a list such as 0,2 (default: all)")
      .option("jobs", "N", "samples to run at once (default: one for each GPU; if simulated, for each core)")
      .option("timeout", "TIME", timeout_help)
      .flag("require-gpu", "fail, rather than waive, if there is no GPU")
      .option("require", "CAPABILITY", "fail if a GPU lacks this; may be repeated");
  return line;
}

std::vector<int> parse_numbers(const std::string& option, const std::vector<std::string>& lists, int lowest,
                               int highest) {
  std::set<int> numbers;
  for (const std::string& list : lists) {
    std::istringstream words(list + ",");  // so that an empty word at the end is refused too
    for (std::string word; std::getline(words, word, ',');) {
      numbers.insert(static_cast<int>(parse_whole_number(option, word, lowest, highest)));
    }
  }
  return {numbers.begin(), numbers.end()};
}

RunOptions read_run_options(const CommandLine& line) {
  RunOptions options;
  options.selection = read_selection(line);
  if (const auto text = line.value("timeout")) options.timeout = parse_seconds("--timeout", *text, 1'000'000);
  if (const auto text = line.value("jobs")) options.jobs = parse_whole_number("--jobs", *text, 1, 256);
  std::vector<std::string> devices = line.values("device");
  const bool all_devices = contains(devices, "all");
  devices.erase(std::remove(devices.begin(), devices.end(), "all"), devices.end());
  options.devices = parse_numbers("--device", devices, 0, std::numeric_limits<int>::max());
  if (all_devices) options.devices.clear();
  options.require_gpu = line.has("require-gpu") || environment_requires_gpu();
  options.required = environment_required_capabilities();
  for (const std::string& name : distinct_names(line, "require")) {
    if (!contains(options.required, name)) options.required.push_back(name);
  }
  return options;
}

void add_expect_options(CommandLine& line, const std::string& tolerance_help) {
  line.option("expect", "BOARD|FILE",
              "fail what falls short of that board, or of a good unit's report; may be repeated")
      .option("speed-tolerance", "PERCENT",
              fmt::format("{} (default: {})", tolerance_help, RunOptions().speed_tolerance));
}

void read_expect_options(const CommandLine& line, RunOptions& options) {
  options.expect = distinct_names(line, "expect");
  if (const auto text = line.value("speed-tolerance"))
    options.speed_tolerance = parse_percentage("--speed-tolerance", *text);
}

std::vector<GoodUnit> read_good_units(const RunOptions& options) {
  std::vector<GoodUnit> units;
  units.reserve(options.expect.size());
  for (const std::string& name : options.expect)
    units.emplace_back(name, beside_runner("boards"), options.speed_tolerance);
  return units;
}

void refuse_idle_tolerance(const CommandLine& line, const std::vector<GoodUnit>& units) {
  const auto has_speeds = [](const GoodUnit& unit) { return unit.expectation.bench; };
  if (!line.value("speed-tolerance") || std::any_of(units.begin(), units.end(), has_speeds)) return;
  throw UsageError(
      "--speed-tolerance needs speeds to compare with: give --expect a report that was saved with --bench");
}

}  // namespace shakedown
