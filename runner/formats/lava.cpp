#include "formats/lava.hpp"

#include <algorithm>
#include <cctype>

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
  const std::string figure =
      measurement == nullptr ? ""
                             : format(" UNITS={} MEASUREMENT={:.4f}", word(measurement->unit, "/"), measurement->value);
  return format("<LAVA_SIGNAL_TESTCASE TEST_CASE_ID={} RESULT={}{}>\n", word(id, "-"), result, figure);
}

const char* result_word(const Result& result) {
  if (result.status == Status::passed) return "pass";
  return result.status == Status::waived || result.is_known_failure() ? "skip" : "fail";
}

}  // namespace

std::string lava_text(const Report& report) {
  std::string text;
  if (!report.machine.emulating.empty()) text += test_case("emulated-as-" + report.machine.emulating, "unknown");
  if (report.options.selection.foreign) text += test_case("verdicts-by-exit-code-alone", "unknown");
  for (const Result& result : report.results) {
    std::string id = result.sample;
    if (report.machine.devices.size() > 1) id += format("-gpu{}", result.device);
    if (report.options.repeats()) id += format("-attempt{}", result.attempt);
    text += test_case(id, result_word(result), report.options.bench ? result.metric("throughput") : nullptr);
  }
  return report.complete ? text : text + test_case("complete", "fail");
}

}  // namespace shakedown
