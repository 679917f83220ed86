// The samples under CTest itself.
#include "sandbox.hpp"

namespace shakedown {
namespace {

class Ctest : public Sandbox {
 protected:
  // From a folder of its own, so as not to disturb the CTest that runs this.
  Completed ctest(Words arguments) {
    std::string tests;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(BUILD_DIR "/samples")) {
      if (entry.path().filename() == "CTestTestfile.cmake" && entry.path().parent_path().filename() != "samples") {
        tests += read(entry.path());
      }
    }
    write("CTestTestfile.cmake", tests);
    arguments.insert(arguments.begin(), CTEST);
    return run(arguments);
  }
};

TEST_F(Ctest, ShowsWaivedSamplesAsSkipped) {
  const Completed completed = ctest({"-L", "sample", "--resource-spec-file", BUILD_DIR "/gpus.json"});
  EXPECT_EQ(completed.code, 0);
  for (const std::string& name : sample_names()) EXPECT_THAT(completed.out, HasSubstr(" - " + name + " (Skipped)"));
}

TEST_F(Ctest, FailsIfAGpuIsRequired) {
  environment["SHAKEDOWN_REQUIRE_GPU"] = "1";
  const Completed completed = ctest({});
  EXPECT_NE(completed.code, 0);
  EXPECT_EQ(occurrences(completed.out, "(Failed)"), sample_names().size());
}

TEST_F(Ctest, SpreadsSamplesOverTheGpusOfAResourceFile) {
  use_driver(full_gpu + "count=2");
  write("gpus.json", R"({"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "1"}]}]})");
  EXPECT_THAT(ctest({"-V", "-j2", "--resource-spec-file", "gpus.json"}).out,
              AllOf(HasSubstr(" on GPU 0,"), HasSubstr(" on GPU 1,")));
}

}  // namespace
}  // namespace shakedown
