// What every sample promises, whatever it teaches.
#include "sandbox.hpp"

namespace shakedown {
namespace {

using Samples = Sandbox;

TEST_F(Samples, DescribeThemselvesWithoutTouchingCuda) {
  use_driver("cuInit=crash");
  for (const std::string& name : sample_names()) {
    const Json description = Json::parse(run({sample_path(name), "--describe"}).out);
    EXPECT_EQ(description["name"], name);
    EXPECT_EQ(description["needs"][0], "gpu");
    EXPECT_NE(description["summary"], "");
    const Completed help = run({sample_path(name), "--help"});
    EXPECT_EQ(help.code, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("--require-gpu"), HasSubstr("an NVIDIA GPU")));
  }
}

TEST_F(Samples, HaveALessonAndPointOnlyToSamplesThatExist) {
  for (const std::string& name : sample_names()) {
    const Json description = Json::parse(run({sample_path(name), "--describe"}).out);
    const std::string folder = "samples/" + description["topic"].get<std::string>() + "/" + name;
    EXPECT_THAT(read(SOURCE_DIR "/" + folder + "/README.md"), StartsWith("# " + name + "\n"));
    if (description["otherwise"].is_null()) continue;
    EXPECT_THAT(sample_names(), testing::Contains(description["otherwise"].get<std::string>()));
  }
}

TEST_F(Samples, LeaveNoNvidiaLibraryToTheLoader) {
  Words programs{BIN_DIR "/shakedown", BIN_DIR "/helpers/preflight", BIN_DIR "/helpers/trials"};
  for (const std::string& name : sample_names()) programs.push_back(sample_path(name));
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  for (const std::string& program : programs) {
    EXPECT_THAT(run({program}).out, AllOf(HasSubstr("libc.so"), Not(testing::ContainsRegex("lib(cu|nv|fmt)"))))
        << program;
  }
}

TEST_F(Samples, RefuseBadArgumentsByName) {
  use_driver(full_gpu);
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--nonsense"}, "nonsense"},
      {{"stray"}, "'stray'"},
      {{"--device", "1"}, "there is no device 1"},
      {{"--device", "-1"}, "--device takes"},
      {{"--device"}, "device"},
      {{"--elements", "0"}, "--elements takes"},
      {{"--elements", "99999999999999999999"}, "--elements takes"},
      {{"--json", "--bench"}, "--json needs a value"},
      {{"--json", "no/such/folder.json"}, "can't write"},
  };
  for (auto [arguments, words] : cases) {
    arguments.insert(arguments.begin(), sample_path("vectorAdd"));
    const Completed completed = run(arguments);
    EXPECT_EQ(completed.code, 64) << words;
    EXPECT_THAT(completed.err, AllOf(HasSubstr(words), HasSubstr("Usage:")));
  }
}

TEST_F(Samples, KeepStandardOutputForTheJsonIfAsked) {
  const Completed completed = run({sample_path("vectorAdd"), "--json", "-"});
  EXPECT_EQ(Json::parse(completed.out)["sample"], "vectorAdd");
  EXPECT_THAT(completed.err, StartsWith("WAIVED: "));
}

TEST_F(Samples, FailIfTheirResultCannotBeSaved) {
  const Completed completed = run({sample_path("vectorAdd"), "--json", "/dev/full"});
  EXPECT_EQ(completed.code, 1);
  EXPECT_THAT(completed.last_line(), StartsWith("FAILED: can't write"));
}

}  // namespace
}  // namespace shakedown
