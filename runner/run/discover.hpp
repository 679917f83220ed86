// Finds the samples in some folders, and asks each what it is.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "process/children.hpp"
#include "report/records.hpp"
#include "run/injection.hpp"

namespace shakedown {

struct Program : SampleDescription {
  std::string path = {};
  std::string topic = {};
  std::string summary = {};
  std::vector<std::string> arguments = {};  // before those of the contract
  std::optional<Injection> injection = {};
  bool foreign = false;  // It gets no other arguments, and runs in its own folder.
  std::size_t min_gpus = 0;
  std::optional<Result> obstacle = {};  // a failure or a waiver that is known beforehand, so that it is not started
  std::map<int, Result> obstacles_by_device = {};  // the same, for the GPUs that lack a foreign program's needs

  std::map<std::string, std::size_t> option_limits = {};  // the largest value of each of its options
  double timeout_seconds = 0;                             // that it declares, or 0
  bool needs_gpu_alone = false;
  bool simulated = false;
  Environment environment = {};  // changes to the runner's
  std::size_t seconds = 0;       // for which it was asked to go on

  const Result* obstacle_on(int device) const;  // null if it is to be started there
};

// It starts nothing. Throws a UsageError for a folder with no sample in it, and NothingSelected.
std::vector<Program> find_samples(const Selection& selection, std::vector<std::string>& notes);

// Runs each with --describe.
void ask_for_descriptions(Children& children, const RunOptions& options, std::vector<Program>& programs);

}  // namespace shakedown
