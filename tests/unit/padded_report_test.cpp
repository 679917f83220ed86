#include "report/padded_report.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include <shakedown/json.hpp>

#include "random_text.hpp"

namespace shakedown {
namespace {

std::multiset<std::string> running_in(const Json& saved) {
  std::multiset<std::string> jobs;
  for (const Json& job : saved["running"]) jobs.insert(job.dump());
  return jobs;
}

// How many failures are listed, and each tally that has any.
Json failures_in(const Json& saved) {
  std::map<std::string, int> counts;
  for (const Json& result : saved["results"]) counts["listed"] += result["status"] == "failed" ? 1 : 0;
  for (const Json& tally : saved["tallies"]) {
    if (tally["failed"] > 0) counts["of " + tally["sample"].get<std::string>()] += tally["failed"].get<int>();
  }
  return counts;
}

TEST(PaddedReport, StaysValidAndShowsEveryFailureWhateverOrderItsPatchesReachTheDiskIn) {
  std::mt19937 random(7);
  std::vector<std::string> names(12);
  for (std::string& name : names) name = std::to_string(random() % 1000) + random_text(random, true);
  Report report;
  report.options.jobs = 4;
  std::string text;
  PaddedReport layout(report, text);
  int patched = 0;
  for (int round = 1; round <= 40; ++round) {
    Result result;
    if (random() % 3 == 0) result.pass();
    result.sample = names[random() % names.size()];
    result.log = std::string(random() % 3000, '"');
    report.add(result);
    report.running.resize(random() % 4);
    report.running.push_back({result.sample, 0, round});

    auto patches = layout.patches_for(report, {{result.sample, 0}});
    if (!patches) layout = PaddedReport(report, text);
    std::vector<Patch> arriving = patches.value_or(std::vector<Patch>());
    patched += patches ? 1 : 0;
    std::shuffle(arriving.begin(), arriving.end(), random);
    for (const auto& [offset, bytes] : arriving) {
      ASSERT_EQ(offset / disk_block, (offset + bytes.size() - 1) / disk_block);
      text.replace(offset, bytes.size(), bytes);
      ASSERT_TRUE(Json::accept(text)) << round;
    }
    const Json saved = Json::parse(text);
    const Json whole = Json::parse(report.json());
    ASSERT_EQ(running_in(saved), running_in(whole)) << round;
    ASSERT_EQ(failures_in(saved), failures_in(whole)) << round;
  }
  EXPECT_GT(patched, 30);
}

}  // namespace
}  // namespace shakedown
