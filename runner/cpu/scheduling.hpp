// What the CPU load asks of Linux's scheduler: a place on each core, and only the time that nothing else wants.
#pragma once

#include <cstddef>
#include <vector>

namespace shakedown {

std::vector<int> allowed_cores();  // of the calling thread
bool pin_this_thread(int core);

// For this process, which must lead a session of its own, and for the threads that it starts later.
void take_lowest_priority();

// The share of the time that a load may work on each of its cores. It is 1 unless a container has a CPU quota:
// once that is spent, Linux stops all of the container's threads, whatever their priority.
double share_within_quota(std::size_t cores, std::size_t cores_to_spare);

}  // namespace shakedown
