// Slurm and ClusterShell, each as two things: the hosts that a list names, and the command that reaches one.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "process/children.hpp"

namespace shakedown {

using Words = std::vector<std::string>;

inline constexpr std::size_t host_limit = 10'000;

struct Transport {
  Words hosts;
  std::function<Words(const std::string& host, const Words& remote_command)> command_for;
};

// `options` go to srun or clush, after ours. Each throws a UsageError.
Transport slurm(Children& children, const std::string& node_list, const Words& options);
Transport clustershell(Children& children, const std::string& node_set, const Words& options);

int gpus_in_gres(std::string_view gres);  // 8 for "gpu:h100:6(S:0,1),gpu:2,nic:4"

}  // namespace shakedown
