#include "sandbox.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include <shakedown/platform.hpp>

namespace shakedown {

namespace fs = std::filesystem;

std::string Completed::last_line() const {
  const std::string lines = out.substr(0, out.size() - 1);
  return lines.substr(lines.rfind('\n') + 1);
}

std::string sample_path(const std::string& name) { return BIN_DIR "/samples/" + name; }

Words sample_names() {
  Words names;
  for (const auto& entry : fs::directory_iterator(sample_path(""))) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  EXPECT_GE(names.size(), 7U);
  return names;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

bool tool_is_missing(const Completed& completed) {
  if (completed.code != 127) return false;
  EXPECT_EQ(environment_text("SHAKEDOWN_REQUIRE_TOOLS"), "") << "This test needs a program that is not installed.";
  return true;
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 2000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "shakedown-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("mkdtemp failed");
  folder_ = pattern;
  fs::create_directories(path("root"));
  fs::create_directories(path("tmp"));
  const char* search_path = std::getenv("PATH");
  environment = {{"PATH", search_path != nullptr ? search_path : "/usr/bin:/bin"},
                 {"TMPDIR", path("tmp")},
                 {"SHAKEDOWN_SYSROOT", path("root")},
                 {"LD_AUDIT", LIBRARY_HIDER},
                 {"HIDDEN_LIBRARY", "libcuda.so"}};
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << content;
}

void Sandbox::write_program(const std::string& name, const std::string& content) const {
  write(name, content);
  fs::permissions(path(name), fs::perms::owner_all);
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

void Sandbox::use_driver(const std::string& script) {
  use_driver_folder(SCRIPTED_DRIVER_DIR);
  environment["SCRIPTED_CUDA"] = script;
}

void Sandbox::use_driver_folder(const std::string& folder) {
  environment.erase("HIDDEN_LIBRARY");
  environment["LD_LIBRARY_PATH"] = folder;
}

pid_t Sandbox::start(const Words& argv) const {
  const pid_t pid = fork();
  if (pid != 0) return pid;

  std::array<int, 2> input{};
  if (chdir(folder_.c_str()) != 0 || pipe(input.data()) != 0) _exit(126);
  dup2(input[0], STDIN_FILENO);
  dup2(open("stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
  dup2(open("stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
  clearenv();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words(argv.size() + 1);
  std::transform(argv.begin(), argv.end(), words.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  execvp(words[0], words.data());
  _exit(127);
}

Completed Sandbox::finish(pid_t pid) const {
  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read("stdout"), read("stderr"), usage.ru_maxrss};
}

}  // namespace shakedown
