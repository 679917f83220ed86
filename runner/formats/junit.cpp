#include "formats/formats.hpp"

#include <shakedown/text.hpp>

#include "report/summary.hpp"
#include "support/escape.hpp"
#include "support/junit_suite.hpp"

namespace shakedown {
namespace {

JunitCase junit_case(const Report& report, const Verdict& result) {
  // CI servers tell tests apart by class and name alone.
  const std::string attempt = report.options.repeats() ? fmt::format(" #{}", result.attempt) : "";
  JunitCase test{fmt::format("shakedown.{}gpu{}", report.is_simulated() ? "simulated_" : "", result.device),
                 result.sample + attempt, result.seconds};
  test.message = result.message;
  if (result.status == Status::waived) test.outcome = JunitCase::Outcome::skipped;
  if (result.is_known_failure()) {
    test.outcome = JunitCase::Outcome::skipped;
    test.type = "known_failure";
    test.message = fmt::format("known failure ({}): {}", result.known_failure, result.message);
  } else if (result.status == Status::failed) {
    test.outcome = JunitCase::Outcome::failure;
    test.type = cause_of(result);
    test.details = result.message + "\n" + account_of(result);
  }
  const std::string metrics = other_metrics_text(result);
  test.output = metrics.empty() ? result.log : fmt::format("Metrics: {}\n{}", one_line(metrics), result.log);
  return test;
}

}  // namespace

std::string junit_xml(const Report& report) {
  JunitSuite suite{
      "shakedown",
      {{"time", fmt::format("{:.3f}", report.seconds)}, {"timestamp", report.time}, {"hostname", report.machine.host}}};
  if (!report.machine.emulating.empty()) suite.properties = {{"emulating", report.machine.emulating}};
  if (report.is_simulated()) suite.properties.emplace_back("simulated", "true");
  for (const Verdict& result : report.results) suite.cases.push_back(junit_case(report, result));
  if (!report.complete) {
    suite.mark_incomplete(
        fmt::format("the run stopped after {} of {} results", report.total().total(), report.planned));
  }
  suite.output = counts_text(report) + "\n" + join(remarks_on(report), "\n");
  return suite.xml();
}

}  // namespace shakedown
