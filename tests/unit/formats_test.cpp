#include "console.hpp"
#include "escape.hpp"
#include "junit.hpp"
#include "random_text.hpp"
#include "sandbox.hpp"

namespace shakedown {
namespace {

using Formats = Sandbox;

Report random_report(unsigned seed) {
  std::mt19937 random(seed);
  Report report;
  report.complete = true;
  report.machine.host = random_text(random, false);
  for (int i = 0; i < 300; ++i) {
    Result result;
    result.sample = random_text(random, false);
    result.log = random_text(random, false);
    result.explanation = random_text(random, false);
    if (i % 3 == 0) result.pass();
    if (i % 3 == 1) result.waive({random_text(random, false)}, random_text(random, false));
    if (i % 3 == 2) result.fail(Cause::crash, random_text(random, false));
    report.add(result);
  }
  return report;
}

TEST_F(Formats, PrintableKeepsTextAndSpellsOutTheRest) {
  EXPECT_EQ(printable("a\t\u00e9\U0001F600\n"), "a\t\u00e9\U0001F600\n");
  EXPECT_EQ(printable("\033[2J\r\xff\xc0\x80\xed\xa0\x80\xc2\x9b\xe2\x82"),
            R"(\x1b[2J\x0d\xff\xc0\x80\xed\xa0\x80\xc2\x9b\xe2\x82)");
}

TEST_F(Formats, PrintableIsAlwaysValidUtf8) {
  std::mt19937 random(5);
  for (int i = 0; i < 2000; ++i) {
    const std::string text = printable(random_text(random, false));
    EXPECT_NO_THROW(Json(text).dump());
    EXPECT_EQ(printable(text), text);
  }
}

TEST_F(Formats, AShellReadsEveryWordBack) {
  std::mt19937 random(6);
  std::string script = "printf '%s\\0'";
  std::string expected;
  for (int i = 0; i < 500; ++i) {
    std::string word = random_text(random, i % 2 == 0).substr(0, i % 40);
    word.erase(std::remove(word.begin(), word.end(), '\0'), word.end());
    script += " " + shell_word(word);
    expected += word + '\0';
  }
  write("words.sh", script);
  EXPECT_EQ(run({"bash", "words.sh"}).out, expected);
}

TEST_F(Formats, JunitIsWellFormedWhateverTheText) {
  write("junit.xml", junit_xml(random_report(7)));
  const Completed counts =
      run({"xmllint", "--xpath",
           "concat(count(//testcase), ' ', count(//skipped), ' ', count(//failure), ' ', //testsuite/@failures)",
           "junit.xml"});
  if (counts.code == 127) GTEST_SKIP() << "xmllint is not installed";
  EXPECT_THAT(counts.out, StartsWith("300 100 100 100")) << counts.err;
}

TEST_F(Formats, JunitOfAnIncompleteRunHasAnError) {
  EXPECT_THAT(junit_xml({}), AllOf(HasSubstr("errors=\"1\""), HasSubstr("<error type=\"incomplete\"")));
}

TEST_F(Formats, TheReportIsJsonWhateverTheText) {
  EXPECT_EQ(Json::parse(random_report(8).json())["results"].size(), 300U);
  EXPECT_EQ(Json::parse(Report().json())["results"], Json::array());
}

TEST_F(Formats, TheConsoleGetsNoControlCharacters) {
  const Report report = random_report(9);
  std::string text = console_summary(report, {});
  for (const Result& result : report.results) text += console_result(report, result, {});
  EXPECT_EQ(printable(text), text);
}

}  // namespace
}  // namespace shakedown
