// Ends every process below this one, however it tried to get away.
#pragma once

#include <chrono>

namespace shakedown {

// From now on, a descendant whose parent dies becomes our child.
void adopt_orphans();

// Kills and reaps children until there are none. False if some outlived `patience`, as one stuck in a driver can.
bool kill_descendants(std::chrono::milliseconds patience);

}  // namespace shakedown
