#include "formats/formats.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

// LAVA splits a line at spaces and ends it at a '>', and has no way to escape either.
std::string word(std::string text, std::string_view also_allowed) {
  const auto is_unsafe = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && also_allowed.find(c) == std::string_view::npos;
  };
  std::replace_if(text.begin(), text.end(), is_unsafe, '_');
  return text.empty() ? "_" : text;
}

std::string test_case(const std::string& id, const char* result, const Metric* measurement = nullptr) {
  const std::string figure = measurement == nullptr ? ""
                                                    : fmt::format(" UNITS={} MEASUREMENT={:.4f}",
                                                                  word(measurement->unit, "/"), measurement->value);
  return fmt::format("<LAVA_SIGNAL_TESTCASE TEST_CASE_ID={} RESULT={}{}>\n", word(id, "-"), result, figure);
}

const char* result_word(const Verdict& result) {
  if (result.status == Status::passed) return "pass";
  return result.status == Status::waived || result.is_known_failure() ? "skip" : "fail";
}

// Different names can become the same ID. A name that needs no change keeps its own, and later ones get a number.
std::map<std::string, std::string> ids_of_samples(const Report& report) {
  std::set<std::string> names;
  for (const Verdict& result : report.results) names.insert(result.sample);
  std::set<std::string> taken = names;
  std::map<std::string, std::string> ids;
  for (const std::string& name : names) {
    std::string& id = ids[name] = word(name, "-");
    for (int number = 2; id != name && !taken.insert(id).second; ++number)
      id = fmt::format("{}-{}", word(name, "-"), number);
  }
  return ids;
}

}  // namespace

std::string lava_text(const Report& report) {
  std::string text;
  if (!report.machine.emulating.empty()) text += test_case("emulated-as-" + report.machine.emulating, "unknown");
  if (report.options.selection.foreign) text += test_case("verdicts-by-exit-code-alone", "unknown");
  const std::map<std::string, std::string> ids = ids_of_samples(report);
  for (const Verdict& result : report.results) {
    std::string id = (report.is_simulated() ? "simulated-" : "") + ids.at(result.sample);
    if (report.names_its_gpus()) id += fmt::format("-gpu{}", result.device);
    if (report.options.repeats()) id += fmt::format("-attempt{}", result.attempt);
    text +=
        test_case(id, result_word(result), report.options.bench ? result.metric(metric_names::throughput) : nullptr);
  }
  return report.complete ? text : text + test_case("complete", "fail");
}

}  // namespace shakedown
