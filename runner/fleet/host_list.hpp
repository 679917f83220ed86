// Asks Slurm's or ClusterShell's own programs which hosts a list such as 'gpu[01-50]' names.
#pragma once

#include <cstddef>

#include "fleet/transports.hpp"

namespace shakedown {

inline constexpr std::size_t host_limit = 10'000;

// Runs a program that should answer at once.
Outcome ask(Children& children, const Words& words);

// Calls `command` with each list as its last word, and returns each host once. Throws a UsageError.
Words expand_hosts(Children& children, const Words& command, const Words& lists);

}  // namespace shakedown
