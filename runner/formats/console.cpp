#include "formats/console.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <sstream>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "report/overview.hpp"
#include "report/summary.hpp"
#include "support/escape.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr std::size_t log_lines_shown = 30;
constexpr std::size_t longest_line_shown = 400;

std::string status_word(Status status, const ConsoleStyle& style) {
  const auto paint = [&](const char* word, int colour) {
    return style.colour ? fmt::format("\033[1;{}m{}\033[0m", colour, word) : word;
  };
  if (status == Status::passed) return paint("PASSED", 32);
  return status == Status::waived ? paint("WAIVED", 33) : paint("FAILED", 31);
}

// Every line gets `margin`, so that a child's text can't pass for one of ours.
std::string last_lines(const std::string& text, const std::string& margin) {
  std::deque<std::string> lines;
  std::size_t left_out = 0;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.size() > longest_line_shown) line = line.substr(0, longest_line_shown) + "...";
    lines.push_back(margin + printable(line) + "\n");
    if (lines.size() > log_lines_shown) {
      lines.pop_front();
      ++left_out;
    }
  }
  if (left_out > 0) lines.push_front(fmt::format("{}[{} earlier lines]\n", margin, left_out));
  return join({lines.begin(), lines.end()}, "");
}

std::string selection_options(const Selection& selection) {
  std::string text = selection.simulate ? " --simulate" : "";
  for (const std::string& folder : selection.folders) {
    if (!selection.default_dir) text += (selection.foreign ? " --foreign " : " --samples-dir ") + shell_word(folder);
  }
  if (selection.waive_codes) {
    std::vector<std::string> codes;
    for (const int code : *selection.waive_codes) codes.push_back(std::to_string(code));
    text += " --waive-codes " + (codes.empty() ? "none" : join(codes, ","));
  }
  if (!selection.foreign_args.empty()) text += " --foreign-args " + shell_word(selection.foreign_args);
  const std::vector<std::string> launcher = texts_of(selection.launcher, shell_word);
  return launcher.empty() ? text : text + " --launcher " + shell_word(join(launcher, " "));
}

std::string cpu_load_option(const Report& report) {
  const std::optional<bool> loaded = report.options.cpu_load;
  if (loaded.value_or(false)) return " --cpu";
  return loaded && report.tests_an_integrated_gpu() ? " --no-cpu" : "";
}

std::string repeat_command(const Report& report, const Verdict& result, const ConsoleStyle& style) {
  const RunOptions& options = report.options;
  std::string command = shell_word(style.runner) + " " + shell_word(options.command);
  if (!options.as.empty()) command += " --as " + shell_word(options.as);
  command += selection_options(options.selection);
  if (report.names_its_gpus() && result.sample != like_gpus_check)
    command += fmt::format(" --device {}", result.device);
  if (options.timeout) command += fmt::format(" --timeout {}", *options.timeout);
  for (const std::string& unit : options.expect) command += " --expect " + shell_word(unit);
  const auto& expected = report.demands.expectations;
  const double tolerance = expected.empty() ? options.speed_tolerance : expected.back().speed_tolerance;
  if (result.cause == Cause::too_slow) command += fmt::format(" --speed-tolerance {}", tolerance);
  if (options.burn_seconds) command += fmt::format(" --duration {}", *options.burn_seconds);
  command += cpu_load_option(report);
  for (const auto& [name, value] : options.sample_options) {
    if (!options.burn_seconds) command += " --option " + shell_word(fmt::format("{}={}", name, value));
    if (options.burn_seconds && name == memory_option) command += fmt::format(" --memory {}", value);
  }
  if (options.bench && !options.burn_seconds) command += " --bench";
  if (options.preflight) command += " --preflight";
  if (options.require_gpu && !options.burn_seconds) command += " --require-gpu";
  for (const std::string& name : options.required) command += " --require " + shell_word(name);
  if (is_check_name(result.sample) || result.cause == Cause::missing) return command;
  const std::size_t fault = options.command == "audit" ? result.sample.rfind(" (") : std::string::npos;
  if (fault != std::string::npos) command += " --faults";
  return command + (starts_with(result.sample, "-") ? " -- " : " ") + shell_word(result.sample.substr(0, fault));
}

// With --repeat, the same thing often happens many times.
struct Repeated {
  const Verdict* first;
  std::size_t times;
};

std::vector<Repeated> fold_repeats(const Group& group) {
  std::vector<Repeated> folded;
  for (const Verdict* result : group.results) {
    const auto same = std::find_if(folded.begin(), folded.end(), [&](const Repeated& seen) {
      return seen.first->sample == result->sample && seen.first->device == result->device;
    });
    if (same == folded.end()) {
      folded.push_back({result, 1});
    } else {
      ++same->times;
    }
  }
  return folded;
}

std::string title_of(const Report& report, const Repeated& repeated) {
  std::string place = one_line(place_text(report, repeated.first->sample, repeated.first->device));
  if (!report.options.repeats()) return place;
  const std::size_t attempts = report.tallies().at({repeated.first->sample, repeated.first->device}).total();
  const bool all_listed = report.total().total() == report.results.size();
  return fmt::format("{} ({}{} of {} attempts)", place, all_listed ? "" : "at least ", repeated.times, attempts);
}

std::string group_heading(const Group& group, const ConsoleStyle& style) {
  return fmt::format("\n{} {}: {}\n", group.results.size(), status_word(group.results.front()->status, style),
                     one_line(group.cause));
}

std::string waiver_group(const Report& report, const Group& group, const ConsoleStyle& style) {
  std::string text = group_heading(group, style) + "  " + one_line(group.key) + "\n";
  if (group.results.size() == report.results.size()) return text;
  std::vector<std::string> titles;
  for (const Repeated& repeated : fold_repeats(group)) titles.push_back(title_of(report, repeated));
  return text + fmt::format("  {}\n", join(titles, ", "));
}

std::string failure_group(const Report& report, const Group& group, const ConsoleStyle& style) {
  std::string text = group_heading(group, style) + last_lines(account_of(*group.results.front()), "  ");
  const Verdict* previous = nullptr;
  for (const Repeated& repeated : fold_repeats(group)) {
    const Verdict& result = *repeated.first;
    const bool as_above = previous != nullptr && previous->message == result.message;
    text += fmt::format("  {}: {}\n", title_of(report, repeated), as_above ? "the same" : one_line(result.message));
    text += last_lines(result.log, "    | ");
    text += fmt::format("    To repeat: {}\n", repeat_command(report, result, style));
    previous = &result;
  }
  if (previous->cause != Cause::setup && !report.machine.failure) return text;
  return text + fmt::format("  To find the cause: {} doctor\n", shell_word(style.runner));
}

std::string known_failures(const Report& report, const Summary& summary) {
  if (summary.known_failures.empty()) return "";
  std::string text = "\nKnown failures, which don't fail the run:\n";
  for (const Repeated& repeated : fold_repeats({"", "", summary.known_failures})) {
    text += fmt::format("  {}: {}\n    Known as: {}\n", title_of(report, repeated), one_line(repeated.first->message),
                        one_line(repeated.first->known_failure));
  }
  return text;
}

// With several GPUs, it gives the power of them all, and the temperature of the hottest.
std::string burn_progress(const Report& report) {
  std::optional<double> begin, watts, celsius;
  double errors = 0;
  for (const Series& series : report.history.series) {
    if (series.points.empty()) continue;
    if (!series.sample.empty()) begin = std::min(begin.value_or(report.seconds), series.points.front().seconds);
    if (series.name == sensors::power.name) watts = watts.value_or(0) + series.last;
    if (series.name == sensors::temperature.name) celsius = std::max(celsius.value_or(series.last), series.last);
    if (series.name == sensors::uncorrectable_ecc.name || series.name == sensors::xids.name) errors += series.rise();
  }
  for (const Running& job : report.running) {
    if (const Series* wrong = report.history.find(job.device, job.sample, metric_names::wrong_values))
      errors += wrong->last;
  }
  for (const Verdict& result : report.results) {
    if (const Metric* wrong = result.metric(metric_names::wrong_values)) errors += wrong->value;
  }
  const double left = *report.options.burn_seconds - (report.seconds - begin.value_or(report.seconds));
  return fmt::format("{} left, {} W, {} C, {:.0f} error{}, running {}", clock_text(std::ceil(std::max(left, 0.0))),
                     watts ? fmt::format("{:.0f}", *watts) : "?", celsius ? fmt::format("{:.0f}", *celsius) : "?",
                     errors, errors == 1 ? "" : "s", one_line(running_text(report)));
}

}  // namespace

std::string console_heading(const Report& report) {
  const Machine& machine = report.machine;
  std::string text = one_line(report.build_text()) + "\n";
  if (!machine.platform.l4t.empty()) text += one_line(machine.platform.text()) + "\n";
  for (std::size_t i = 0; i < machine.devices.size(); ++i) {
    text += one_line(gpu_line(machine, i)) + "\n";
  }
  if (report.is_simulated()) text += "SIMULATED: the samples run on this computer's CPU.\n";
  if (!machine.emulating.empty()) text += fmt::format("EMULATED as {}.\n", one_line(machine.emulating));
  for (const std::string& note : machine.emulation_notes) text += fmt::format("  {}\n", one_line(note));
  for (const std::string& note : notes_on(report)) text += one_line(note) + "\n";
  return text + (machine.devices.empty() ? "No GPU can be used.\n\n" : "\n");
}

std::string console_result(const Report& report, const Verdict& result, const ConsoleStyle& style) {
  std::string line =
      fmt::format("{}  {:<{}}", status_word(result.status, style), one_line(result.sample), style.name_width);
  if (report.names_its_gpus()) line += fmt::format("  GPU {}", result.device);
  if (report.options.repeats()) {
    line += fmt::format("  #{:<{}}", result.attempt, std::to_string(report.options.repeat.value_or(999)).size());
  }
  line += fmt::format("  {:6.2f} s", result.seconds);

  std::string note = one_line(cause_of(result));
  if (result.status == Status::waived) note = result.missing.empty() ? one_line(result.message) : "needs " + note;
  if (result.status == Status::passed) note = one_line(pass_text(report, result));
  if (result.is_known_failure()) note += ", known";
  line += (note.empty() ? "" : "  " + note) + "\n";

  // The quick readings of a live run that goes well would only crowd its verdicts out.
  const bool wanted = report.options.bench || result.status == Status::failed || style.all_metrics;
  const std::string metrics = wanted ? other_metrics_text(result) : "";
  return metrics.empty() ? line : line + fmt::format("        {}\n", one_line(metrics));
}

std::string console_progress(const Report& report) {
  if (report.options.burn_seconds) return burn_progress(report);
  return fmt::format("[{}/{}] {:.0f} s, running {}", report.total().total(), report.planned, report.seconds,
                     one_line(running_text(report)));
}

std::string console_summary(const Report& report, const ConsoleStyle& style) {
  const Summary summary = summarize(report.results);
  std::string text;
  for (const Group& group : summary.waivers) text += waiver_group(report, group, style);
  for (const Group& group : summary.failures) text += failure_group(report, group, style);
  text += known_failures(report, summary) + "\n" + one_line(counts_text(report)) + "\n";
  for (const std::string& remark : remarks_on(report)) text += one_line(remark) + "\n";
  return text;
}

}  // namespace shakedown
