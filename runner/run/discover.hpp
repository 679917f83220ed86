// Finds the samples in a folder, and asks each what it is.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "process/children.hpp"
#include "report/report.hpp"
#include "run/injection.hpp"

namespace shakedown {

struct Program {
  std::string name;  // of its file
  std::string path;
  std::string topic;
  std::string summary;
  std::vector<std::string> needs;
  std::vector<std::string> uses_if_present = {};
  std::vector<std::string> arguments = {};  // before those of the contract
  std::optional<Injection> injection = {};
  bool foreign = false;  // it gets no other arguments, runs in its own folder, and is judged by its exit code
  std::size_t min_gpus = 0;
  std::optional<Result> verdict = {};  // a failure or a waiver that is known beforehand, so that it is not run

  bool has_need(const std::string& need) const;
};

bool is_program(const std::filesystem::directory_entry& entry);

bool matches_any(const std::vector<std::string>& patterns, const std::string& name);
bool is_selected(const Selection& selection, const std::string& name);

// Sorted. Throws a UsageError for a pattern that matches nothing, or if nothing is left.
std::vector<std::string> select_names(const std::vector<std::string>& names, const Selection& selection);

// Throws a UsageError, likewise, and for a folder with no sample in it.
std::vector<Program> discover(Children& children, const Selection& selection, double timeout_seconds);

}  // namespace shakedown
