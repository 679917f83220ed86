// Rebuilds each machine in reported_machines.json, and asks the doctor and a sample what they make of it.
#include <fstream>

#include <shakedown/text.hpp>

#include "runner_fixture.hpp"

namespace shakedown {
namespace {

const Json& reported() {
  static const Json file = Json::parse(std::ifstream(SOURCE_DIR "/tests/end_to_end/reported_machines.json"), nullptr,
                                       /*allow_exceptions=*/true, /*ignore_comments=*/true);
  return file;
}

Words reported_names() {
  Words names;
  for (const auto& entry : reported()["machines"].items()) names.push_back(entry.key());
  return names;
}

// The parts that it is built from come first, and each later one may change or remove what an earlier one gave.
Json assembled(const Json& machine) {
  Json whole = Json::object();
  for (const std::string& part : machine.value("from", Words{})) whole.merge_patch(reported()["parts"].at(part));
  whole.merge_patch(machine);
  return whole;
}

class ReportedMachine : public RunnerFixture, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (SHAKEDOWN_TOOLKIT_VERSION < machine.value("toolkit", 0))
      GTEST_SKIP() << "it takes a build with a newer toolkit";
    for (const auto& [file, text] : entries("files")) write("root" + file, text);
    for (const auto& [address, gpu] : entries("pci")) add_pci_gpu(address, split(gpu, ' '));
    if (machine.contains("libraries")) install_libraries();
    for (const auto& [name, value] : entries("environment")) environment[name] = value;
    for (const auto& [node, error] : entries("wont_open")) deny(node, error);
    install_runner();
  }

  std::map<std::string, std::string> entries(const char* field) const {
    return machine.value(field, std::map<std::string, std::string>{});
  }

  void add_pci_gpu(const std::string& address, const Words& words) const {
    const std::string folder = "root/sys/bus/pci/devices/" + address;
    write(folder + "/vendor", "0x10de\n");
    write(folder + "/device", "0x" + words.at(0) + "\n");
    write(folder + "/class", contains(words, "display") ? "0x030000\n" : "0x030200\n");
    if (contains(words, "virtual")) write(folder + "/physfn", "");
    if (contains(words, "listed")) write("root/proc/driver/nvidia/gpus/" + address + "/information", "");
    for (const std::string& word : words) {
      if (starts_with(word, "driver="))
        std::filesystem::create_symlink("../drivers/" + word.substr(7), path(folder + "/driver"));
    }
  }

  void install_libraries() {
    const std::filesystem::path folder = path("root" + machine.at("library_folder").get<std::string>());
    std::filesystem::create_directories(folder);
    for (const auto& [name, file] : entries("libraries")) {
      if (!std::filesystem::exists(folder / file))
        std::filesystem::copy(SCRIPTED_DRIVER_DIR "/libcuda.so.1", folder / file);
      if (name != file) std::filesystem::create_symlink(file, folder / name);
    }
    environment["LD_LIBRARY_PATH"] = folder;
    if (std::filesystem::exists(folder / "libcuda.so.1")) environment.erase("HIDDEN_LIBRARY");
    environment["SCRIPTED_CUDA"] = full_gpu + machine.value("script", "");
  }

  void deny(const std::string& node, const std::string& error) {
    const std::map<std::string, int> numbers{{"EPERM", EPERM}, {"EACCES", EACCES}, {"EIO", EIO}, {"ENXIO", ENXIO}};
    environment["LD_PRELOAD"] = NODE_DENIER;
    environment["DENIED_NODE"] = node;
    environment["DENIED_ERRNO"] = std::to_string(numbers.at(error));
    // A node of root's group calls for another cure.
    if (getegid() == 0 && chown(path("root" + node).c_str(), -1, 44) != 0) GTEST_SKIP() << "there is only one group";
  }

  // The scripted driver can run nothing, so a script stands in for the trials.
  void install_runner() {
    const Json failure = {{"status", "failed"}, {"cause", "cuda_error"}, {"error", machine.value("trials_give", 0)}};
    add_sample("trials",
               machine.contains("trials_give") ? "echo '" + failure.dump() + R"(' >"$json"; exit 1)" : "pass");
    std::filesystem::create_directories(path("helpers"));
    for (const std::string helper : {"/trials", "/preflight"}) {
      std::filesystem::create_symlink(
          machine.value("real_trials", false) ? BIN_DIR "/helpers" + helper : path("fakes/trials"),
          path("helpers" + helper));
    }
    std::filesystem::copy(runner, path("shakedown"));
  }

  // The scripted driver can't make a context, so a sample that is let through fails at its first CUDA call.
  std::string what_a_sample_does() const {
    const Completed completed = run({sample_path(machine.value("sample_name", "vectorAdd"))});
    if (completed.code == exit_waived) return "waives";
    return contains(completed.last_line(), "cudaSetDevice") ? "starts" : "fails";
  }

  const Json machine = assembled(reported()["machines"][GetParam()]);
};

TEST_P(ReportedMachine, IsJudgedRightly) {
  EXPECT_NE(machine.value("source", ""), "");
  const Completed completed = run({"./shakedown", "doctor", "--json", "doctor.json"});
  const Json saved = read_json("doctor.json");
  Words failing;
  Words notes;
  std::string said;
  for (const Json& finding : saved["findings"]) {
    (finding["fault"] ? failing : notes).push_back(finding["kind"]);
    said += finding["cause"].get<std::string>() + "\n" + finding["cure"].get<std::string>() + "\n";
  }
  EXPECT_EQ(failing, machine.value("fails_for", Words{})) << completed.out;
  EXPECT_EQ(notes, machine.value("notes", Words{})) << completed.out;
  EXPECT_EQ(completed.code, failing.empty() ? 0 : 1);
  for (const std::string& words : machine.value("says", Words{})) EXPECT_THAT(said, HasSubstr(words));
  for (const std::string& words : machine.value("never_says", Words{})) EXPECT_THAT(said, Not(HasSubstr(words)));
  if (machine.contains("sample")) {
    EXPECT_EQ(what_a_sample_does(), machine["sample"]);
  }
  for (const auto& [board, verdict] : entries("expect")) {
    const Completed held = run_fakes({"--expect", board});
    EXPECT_EQ(held.code, verdict == "meets" ? 0 : 1) << held.out << held.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Public, ReportedMachine, testing::ValuesIn(reported_names()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace shakedown
