// A scratch folder, and a made-up machine to run the real executables on. At first that machine has nothing of
// NVIDIA's.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <shakedown/json.hpp>

namespace shakedown {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Words = std::vector<std::string>;

inline const std::string runner = BIN_DIR "/shakedown";

// Scripts for the scripted driver. Append words to change them.
// The full GPU has every feature, and a compute capability that this build has code for.
inline const std::string full_gpu =
    "version=13000 13=1980000 16=132 18=0 19=1 20=0 36=2619000 40=3 83=1 89=1 95=1 102=1 120=1 "
    "115=1 119=1 134=0 142=1 144=1 75=" +
    std::to_string(BUILT_FOR / 10) + " 76=" + std::to_string(BUILT_FOR % 10) + " ";
inline const std::string driver_12_6 = "version=12060 142=!1 144=!1 ";
inline const std::string orin = full_gpu + "16=16 18=1 40=2 75=8 76=7 89=0 120=0 142=0 144=0 ";

struct Completed {
  int code = 0;  // the exit code, or minus the signal
  std::string out;
  std::string err;
  long peak_kib = 0;

  std::string last_line() const;
};

std::string sample_path(const std::string& name);
Words sample_names();
std::size_t occurrences(const std::string& text, const std::string& part);
// Whether a program that judges our output was not found. Under $SHAKEDOWN_REQUIRE_TOOLS that also fails the test.
bool tool_is_missing(const Completed& completed);
// Polls for up to 20 seconds.
bool eventually(const std::function<bool()>& condition);

class Sandbox : public testing::Test {
 protected:
  Sandbox();
  ~Sandbox() override;

  std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& content) const;
  void write_program(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  Json read_json(const std::string& name) const { return Json::parse(read(name)); }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }

  // The system root is the folder "root".
  void use_driver(const std::string& script);
  void use_driver_folder(const std::string& folder);

  // In the scratch folder, with `environment` alone, and with a standard input that never ends.
  pid_t start(const Words& argv) const;
  Completed finish(pid_t pid) const;
  Completed run(const Words& argv) const { return finish(start(argv)); }

  std::map<std::string, std::string> environment;

 private:
  std::filesystem::path folder_;
};

}  // namespace shakedown
