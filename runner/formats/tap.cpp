#include "formats/formats.hpp"

#include <shakedown/text.hpp>

#include "report/summary.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

// A bare # in a name would begin a directive, which could turn a failure into a TODO.
std::string description(const std::string& text) {
  std::string escaped;
  for (const char c : one_line(text)) escaped += c == '#' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

std::string test_point(const Report& report, const Verdict& result, std::size_t number) {
  const bool failed = result.status == Status::failed;
  std::string text = fmt::format("{} {} - {}", failed ? "not ok" : "ok", number,
                                 description(place_text(report, result.sample, result.device)));
  if (report.is_simulated()) text += ", simulated";
  if (report.options.repeats()) text += fmt::format(", attempt {}", result.attempt);
  if (result.status == Status::waived) text += " # SKIP " + one_line(result.message);
  if (!result.known_failure.empty()) text += " # TODO " + one_line(result.known_failure);
  text += "\n";
  if (failed)
    text += with_margin(cause_of(result) + ": " + result.message, "# ") +
            with_margin(result.log + account_of(result), "#   ");
  const std::string metrics = other_metrics_text(result);
  return metrics.empty() ? text : text + with_margin("Metrics: " + metrics, "# ");
}

}  // namespace

std::string tap_text(const Report& report) {
  const std::size_t count = report.results.size() + (report.complete ? 0 : 1);
  std::string text = fmt::format("TAP version 13\n1..{}\n", count);
  for (std::size_t i = 0; i < report.results.size(); ++i) text += test_point(report, report.results[i], i + 1);
  if (!report.complete) text += fmt::format("not ok {} - (complete)\n", count);
  text += with_margin(counts_text(report), "# ");
  for (const std::string& remark : remarks_on(report)) text += with_margin(remark, "# ");
  return text;
}

}  // namespace shakedown
